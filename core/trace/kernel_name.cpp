#include "core/trace/kernel_name.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

namespace smscope {
namespace {

constexpr size_t longest_arguments = 32;

bool is_identifier_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string without_scopes(std::string_view text) {
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    constexpr std::string_view unnamed = "<unnamed>::"; // The same, from NVIDIA's tools.
    std::string plain;
    while (!text.empty()) {
        if (text.starts_with(anonymous)) {
            text.remove_prefix(anonymous.size());
        } else if (text.starts_with(unnamed)) {
            text.remove_prefix(unnamed.size());
        } else if (text.starts_with("::")) {
            while (!plain.empty() && is_identifier_letter(plain.back())) {
                plain.pop_back();
            }
            text.remove_prefix(2);
        } else {
            plain += text.front();
            text.remove_prefix(1);
        }
    }
    return plain;
}

/// Where the bracket that ends `text` opens; npos if it ends otherwise.
size_t opening_of_last(std::string_view text, char open, char close) {
    int depth = 0;
    for (size_t at = text.size(); text.ends_with(close) && at-- > 0;) {
        if (text[at] == close) {
            ++depth;
        } else if (text[at] == open) {
            --depth;
        }
        if (depth == 0) {
            return at;
        }
    }
    return std::string_view::npos;
}

/// Whether a name in a template's arguments is a type or a wrapper that many kernels share.
bool says_little(std::string_view name) {
    constexpr std::array<std::string_view, 13> common{"double", "unsigned", "signed", "short",  "const",
                                                      "false",  "array",    "Array",  "lambda", "operator",
                                                      "tuple",  "BFloat16", "complex"};
    constexpr std::array<std::string_view, 9> wrappers{"gpu_kernel",       "TensorIterator", "BinaryFunctor",
                                                       "UnaryFunctor",     "ReduceOp",       "func_wrapper",
                                                       "OffsetCalculator", "__nv_",          "__half"};
    return name.size() < 5 || name.starts_with("float") || name.ends_with("_t") ||
           std::isdigit(static_cast<unsigned char>(name.front())) != 0 ||
           std::ranges::find(common, name) != common.end() ||
           std::ranges::any_of(
               wrappers, [&](auto part) { return name.find(part) != std::string_view::npos; });
}

/// The first name in a template's arguments that tells this kernel from its siblings; empty if none does.
std::string_view telling_name(std::string_view arguments) {
    for (size_t at = 0; at < arguments.size(); ++at) {
        const size_t start = at;
        while (at < arguments.size() && is_identifier_letter(arguments[at])) {
            ++at;
        }
        if (const auto name = arguments.substr(start, at - start); !says_little(name)) {
            return name;
        }
    }
    return {};
}

} // namespace

std::string short_kernel_name(std::string_view declaration) {
    std::string plain = without_scopes(trim(declaration.substr(0, declaration.find(" [clone"))));
    std::string_view name = plain;
    name = name.substr(0, opening_of_last(name, '(', ')'));
    std::string_view arguments;
    if (const size_t open = opening_of_last(name, '<', '>'); open != std::string_view::npos) {
        arguments = trim(name.substr(open + 1, name.size() - open - 2));
        name = name.substr(0, open);
    }
    const auto start = std::ranges::find_if_not(name.rbegin(), name.rend(), is_identifier_letter).base();
    if (start == name.end() || name.size() == plain.size()) {
        return plain;
    }
    name.remove_prefix(static_cast<size_t>(start - name.begin()));
    if (arguments.size() > longest_arguments) {
        arguments = telling_name(arguments);
    }
    return arguments.empty() ? std::string(name) : std::string(name) + "<" + std::string(arguments) + ">";
}

} // namespace smscope
