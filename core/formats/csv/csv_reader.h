#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

/// Fails if the text has a header that lacks a needed column.
bool is_block_csv(InputFile& file);
Imported read_block_csv(InputFile& file, const OpenOptions& options);

} // namespace smscope
