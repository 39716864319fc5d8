#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smscope {

/// Rows as indented, aligned columns. `alignment` has an 'l' or an 'r' for each column.
std::string text_table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

/// `text` broken between words, with each line indented.
std::string wrapped_text(std::string_view text, size_t indent);

} // namespace smscope
