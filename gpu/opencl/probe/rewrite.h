#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace smscope::opencl {

/// What a kernel gains. Each takes a parameter after the kernel's own, in this order.
struct Additions {
    bool padding = false; ///< Local memory that it does not use.
    bool probe = false;
};

/// `source` with the additions made to the kernel. Empty if its definition is not written out, as when a
/// macro makes it.
std::optional<std::string> rewrite_kernel(std::string_view source, std::string_view kernel,
                                          Additions additions);

} // namespace smscope::opencl
