#pragma once

#include <string>
#include <string_view>

namespace smscope {

// What scanning PTX, CUDA C++ and OpenCL C have in common.

/// Replaces everything but line breaks in [begin, end) with spaces, so that offsets and lines still hold.
void blank_out(std::string& text, size_t begin, size_t end);

/// `text` with its comments and the insides of its string literals blanked out.
std::string without_comments(std::string_view text);

/// The bracket that closes the one at `open`, in text without comments; npos if there is none.
size_t closing_bracket(std::string_view text, size_t open);

bool is_name_character(char character);

/// The next place where `name` stands as a whole word; npos if there is none.
size_t find_name(std::string_view text, std::string_view name, size_t from = 0);

} // namespace smscope
