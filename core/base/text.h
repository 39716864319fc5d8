#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smscope {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The whole of `text` as a finite number, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// " Did you mean 'block'?" for the candidate nearest to `word`; empty when none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

} // namespace smscope
