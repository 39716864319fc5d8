#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

// The intra-kernel trace of Triton's profiler, Proton: a Chrome trace with a slice for each warp and scope.

bool is_proton_trace(InputFile& file);
Imported read_proton_trace(InputFile& file, const OpenOptions& options);

} // namespace smscope
