#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

// The JSON of NVIDIA's in-kernel event tracer, IKET: each warp's life, and the ranges and markers that the
// kernel's author named.

/// Whether the first part of a JSON file is IKET's. Like a scenario, it has "launches".
bool starts_like_iket(std::string_view text);

bool is_iket_trace(InputFile& file);
Imported read_iket_trace(InputFile& file, const OpenOptions& options);

} // namespace smscope
