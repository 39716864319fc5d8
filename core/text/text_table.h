#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smscope {

using TextRows = std::vector<std::vector<std::string>>;

/// Rows as indented, aligned columns. `alignment` has an 'l' or an 'r' for each column.
std::string text_table(const TextRows& rows, std::string_view alignment);

/// A line that says how many of `count` rows were left out, if any.
std::string rows_left_out_text(size_t count, size_t shown, size_t indent);

/// `text` broken between words, with each line indented.
std::string wrapped_text(std::string_view text, size_t indent);

} // namespace smscope
