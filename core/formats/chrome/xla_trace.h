#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

// The HOST.trace.json.gz of XLA's profiler, which JAX and TensorFlow use.

bool is_xla_trace(InputFile& file);
Imported read_xla_trace(InputFile& file, const OpenOptions& options);

} // namespace smscope
