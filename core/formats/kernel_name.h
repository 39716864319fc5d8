#pragma once

#include <string>
#include <string_view>

namespace smscope {

/// A C++ symbol as its declaration; anything else as it is.
std::string demangled_name(std::string_view symbol);

/// A declaration without its return type, namespaces and parameters, and cut if it is still long:
/// "void at::native::fill<4, at::Half>(float*)" gives "fill<4, Half>".
std::string short_kernel_name(std::string_view declaration);

} // namespace smscope
