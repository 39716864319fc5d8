#include "core/formats/input/errors.h"

#include "core/base/units.h"
#include "core/formats/input/limits.h"

#include <algorithm>

namespace smscope {

std::string origin_of(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

void fail_at(std::string_view origin, size_t line, std::string_view message, Remedy remedy) {
    fail(ErrorKind::bad_input, std::move(remedy), "{}, line {}: {}", origin, line, message);
}

std::string excerpt(std::string_view text) {
    constexpr size_t most = 60;
    size_t length = std::min({text.size(), most, text.find_first_of("\r\n")});
    // Never cut a UTF-8 letter in two.
    while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) {
        --length;
    }
    return fmt::format("'{}{}'", text.substr(0, length), length < text.size() ? "..." : "");
}

void fail_too_large(std::string_view origin) {
    fail(ErrorKind::bad_input,
         "{} holds more than {} bytes, the most that can be imported. Record a shorter run.", origin,
         format_count(max_input_bytes));
}

} // namespace smscope
