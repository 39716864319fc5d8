#pragma once

#include "core/formats/input/input_file.h"

namespace smscope {

// Files that people try to open, but that smscope cannot use. Each function fails if the file is of a kind
// that it knows, with that kind's name and the step that leads to a file that opens.

/// By its first bytes, or else its name.
void refuse_known_binary(const InputFile& file);
/// By telltale words. Only for text that no reader took, since a kernel's name may contain any words.
void refuse_known_text(std::string_view text, const std::string& origin);

} // namespace smscope
