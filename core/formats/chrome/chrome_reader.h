#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

bool is_chrome_trace(InputFile& file);
/// Blocks, if the events have SM arguments; otherwise the PyTorch profiler's kernels.
Imported read_chrome_trace(InputFile& file, const OpenOptions& options);

} // namespace smscope
