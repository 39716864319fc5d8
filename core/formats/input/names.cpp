#include "core/formats/input/names.h"

namespace smscope {
namespace {

/// The letter in lower case, the digit as it is, or else NUL.
char plain_letter(char letter) {
    if (letter >= 'A' && letter <= 'Z') {
        return static_cast<char>(letter - 'A' + 'a');
    }
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ? letter : '\0';
}

} // namespace

std::string plain_name(std::string_view name) {
    std::string plain;
    for (size_t i = 0; i < name.size(); ++i) {
        // The micro sign ends in this byte in UTF-8 and in Windows code pages; the other is the Greek mu.
        if (name[i] == '\xb5' || name.substr(i, 2) == "\xce\xbc") {
            plain += 'u';
        } else if (const char letter = plain_letter(name[i])) {
            plain += letter;
        }
    }
    return plain;
}

bool is_named(std::string_view name, std::string_view plain) {
    size_t matched = 0;
    for (const char raw : name) {
        if (const char letter = plain_letter(raw)) {
            if (matched == plain.size() || plain[matched] != letter) {
                return false;
            }
            ++matched;
        }
    }
    return matched == plain.size();
}

} // namespace smscope
