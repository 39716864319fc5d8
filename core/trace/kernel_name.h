#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

namespace smscope {

/// A C++ symbol as its declaration; anything else as it is. Inline, since the injected library links no core.
inline std::string demangled_name(std::string_view symbol) {
    std::string name(symbol);
#if __has_include(<cxxabi.h>)
    // A plain name such as "f" would be read as a type.
    if (name.starts_with("_Z")) {
        const std::unique_ptr<char, void (*)(void*)> plain(
            abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
        if (plain) {
            return plain.get();
        }
    }
#endif
    return name;
}

/// A declaration without its return type, namespaces and parameters. Long template arguments give way
/// to the one that best tells such kernels apart: "vectorized_elementwise_kernel<CUDAFunctor_add>".
std::string short_kernel_name(std::string_view declaration);

} // namespace smscope
