#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smscope {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
/// With its first letter in upper case.
std::string sentence_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// One line of valid UTF-8 that can command no terminal and reorder no text around it: control characters,
/// line breaks and direction marks become spaces. All that is shown of a file's text goes through this.
std::string printable(std::string_view text);
/// As printable(), but keeps the line feeds.
std::string printable_lines(std::string_view text);

/// The whole of `text` as a finite number, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// " Did you mean 'block'?" for the candidate nearest to `word`; empty when none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

} // namespace smscope
