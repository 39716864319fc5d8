#pragma once

#include <string_view>

namespace smscope {

// What the first part of a JSON file tells, without parsing it.

std::string_view after_blanks_and_comments(std::string_view text);
bool looks_like_json(std::string_view text);
/// Whether `key` stands anywhere in double quotes.
bool mentions_key(std::string_view text, std::string_view key);

} // namespace smscope
