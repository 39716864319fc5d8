#include "core/formats/kernel_name.h"

#include "core/base/text.h"

#include <cctype>
#include <cstdlib>
#include <memory>

#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

namespace smscope {
namespace {

std::string_view without_parameters(std::string_view name) {
    name = trim(name.substr(0, name.find(" [clone")));
    if (!name.ends_with(')')) {
        return name;
    }
    int depth = 0;
    for (size_t i = name.size() - 1; i > 0; --i) {
        depth += name[i] == ')' ? 1 : name[i] == '(' ? -1 : 0;
        if (depth == 0) {
            // After a space, the brackets are a remark: "Memset (Device)".
            return name[i - 1] == ' ' ? name : name.substr(0, i);
        }
    }
    return name;
}

} // namespace

std::string demangled_name(std::string_view symbol) {
    std::string name(symbol);
#if __has_include(<cxxabi.h>)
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

std::string short_kernel_name(std::string_view declaration) {
    constexpr size_t longest = 100;
    std::string_view rest = without_parameters(declaration);
    rest.remove_prefix(rest.starts_with("void ") ? 5 : 0);
    std::string name;
    size_t word_start = 0;
    while (!rest.empty() && word_start <= longest) {
        if (constexpr std::string_view anonymous = "(anonymous namespace)::"; rest.starts_with(anonymous)) {
            rest.remove_prefix(anonymous.size());
        } else if (rest.starts_with("::") && word_start < name.size()) {
            name.resize(word_start);
            rest.remove_prefix(2);
        } else {
            name += rest.front();
            if (std::isalnum(static_cast<unsigned char>(rest.front())) == 0 && rest.front() != '_') {
                word_start = name.size();
            }
            rest.remove_prefix(1);
        }
    }
    // A plain name stays whole, since its end is often what tells it from the next.
    if (const size_t arguments = name.find('<'); name.size() > longest && arguments != std::string::npos) {
        const size_t comma = name.rfind(", ", longest);
        return name.substr(0, comma != std::string::npos && comma > arguments ? comma + 2 : arguments + 1) +
               "...>";
    }
    return name.empty() ? std::string(declaration) : name + std::string(rest);
}

} // namespace smscope
