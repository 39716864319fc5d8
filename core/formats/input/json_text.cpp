#include "core/formats/input/json_text.h"

#include <algorithm>
#include <string>

namespace smscope {

std::string_view after_blanks_and_comments(std::string_view text) {
    while (true) {
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
        const bool is_block = text.starts_with("/*");
        if (!is_block && !text.starts_with("//") && !text.starts_with('#')) {
            return text;
        }
        const size_t end = is_block ? text.find("*/", 2) : text.find_first_of("\r\n");
        text.remove_prefix(end == std::string_view::npos ? text.size() : end + (is_block ? 2 : 1));
    }
}

bool looks_like_json(std::string_view text) {
    text = after_blanks_and_comments(text);
    if (text.starts_with('[')) {
        // A build log or a title can start with "[ 50%]".
        text = after_blanks_and_comments(text.substr(1));
        return text.starts_with('{') || text.starts_with(']') || text.starts_with('[');
    }
    return text.starts_with('{');
}

bool mentions_key(std::string_view text, std::string_view key) {
    return text.find('"' + std::string(key) + '"') != std::string_view::npos;
}

} // namespace smscope
