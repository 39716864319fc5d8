#include "core/text/brief_name.h"

#include <algorithm>

namespace smscope {

std::string brief_name(const std::string& name) {
    constexpr size_t half = 32;
    const bool is_ascii = std::ranges::all_of(name, [](char letter) { return (letter & 0x80) == 0; });
    if (name.size() <= 2 * half + 3 || !is_ascii) {
        return name;
    }
    return name.substr(0, half) + "..." + name.substr(name.size() - half);
}

} // namespace smscope
