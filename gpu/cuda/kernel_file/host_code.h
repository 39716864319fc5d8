#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smscope {

// NVRTC compiles device code only, but people's files hold a main() and its includes too.

struct RemovedCode {
    int line = 0;     ///< The first of the given lines that it held.
    std::string head; ///< Up to its body.
};

/// Blanks out each <include> and each declaration without device code that holds one of these lines (counted
/// from 1), keeping the line numbers of the rest.
std::vector<RemovedCode> remove_host_code(std::string& source, const std::vector<int>& lines);

/// A __global__ function as the source declares it.
struct DeclaredKernel {
    std::string name;
    std::vector<std::string> template_parameters;
    std::vector<std::string> parameters;
};

std::vector<DeclaredKernel> declared_kernels(std::string_view source);

/// Splits at the commas outside any brackets.
std::vector<std::string> split_parameters(std::string_view list);

} // namespace smscope
