#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

// rocprofv3's occupancy.json, from a thread trace. For each shader engine it lists when a warp (a "wave" to
// AMD) took or left one of a SIMD's slots.

bool is_rocprof_occupancy(InputFile& file);
Imported read_rocprof_occupancy(InputFile& input, const OpenOptions& options);

} // namespace smscope
