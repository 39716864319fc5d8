#include "core/device/product_names.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>

namespace smscope {
namespace {

bool is_name_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_name_letter(char letter) {
    return is_name_digit(letter) || (letter >= 'a' && letter <= 'z');
}

bool is_brand_word(std::string_view word) {
    constexpr std::array brands{"nvidia", "geforce",  "tesla",  "jetson",
                                "amd",    "instinct", "radeon", "graphics"};
    return std::ranges::find(brands, word) != brands.end();
}

/// Words for its memory, its board or its market.
bool is_packaging_word(std::string_view word) {
    constexpr std::array words{"gb",     "3e",      "ac",        "oam",         "vf",  "generation",
                               "server", "edition", "blackwell", "workstation", "max", "q"};
    const std::string_view unit = word.substr(std::min(word.find_first_not_of("0123456789"), word.size()));
    const bool is_memory_size = unit.size() < word.size() && (unit == "gb" || unit == "g");
    return is_memory_size || word.starts_with("hbm") || word.starts_with("sxm") ||
           std::ranges::find(words, word) != words.end();
}

std::string digits_in(std::string_view key) {
    std::string digits(key);
    std::erase_if(digits, [](char letter) { return !is_name_digit(letter); });
    return digits;
}

} // namespace

std::string letters_and_digits(std::string_view name) {
    std::string key = to_lower(name);
    std::erase_if(key, [](char letter) { return !is_name_letter(letter); });
    return key;
}

std::vector<std::string> product_keys(std::string_view name) {
    constexpr size_t longest_name = 128;
    std::string spaced = to_lower(name.substr(0, longest_name));
    std::ranges::replace_if(spaced, [](char letter) { return !is_name_letter(letter); }, ' ');
    // A board's number ends a name such as "A100-PG509-200".
    spaced.resize(std::min(spaced.find(" pg5"), spaced.size()));

    std::vector<std::string> keys(3);
    for (const std::string_view word : split(spaced, ' ')) {
        if (is_brand_word(word)) {
            continue;
        }
        keys[0] += word;
        if (!is_packaging_word(word)) {
            keys[1] += word;
            keys[2] += word == "pcie" ? "" : word;
        }
    }
    return keys;
}

bool is_slip_for(std::string_view key, std::string_view id) {
    constexpr size_t longest_short_name = 5;
    const bool swaps_letters = id.size() > longest_short_name && key.size() == id.size() &&
                               digits_in(key) == digits_in(id) && std::ranges::is_permutation(key, id);
    // Every GeForce RTX has four digits.
    const bool lacks_last_zero = key.starts_with("rtx") && digits_in(key).size() == 3 &&
                                 !key.ends_with("00") && id == std::string(key) + '0';
    return swaps_letters || lacks_last_zero;
}

} // namespace smscope
