#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

// What `nsys stats --report cuda_gpu_trace --format csv` prints: a row for each kernel and copy.

bool is_nsys_stats_csv(InputFile& file);
Imported read_nsys_stats_csv(InputFile& file, const OpenOptions& options);

} // namespace smscope
