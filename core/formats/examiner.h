#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

// cuda_scheduling_examiner's logs: one JSON file for each task.

bool is_examiner_log(InputFile& file);
Imported read_examiner_log(InputFile& input, const OpenOptions& options);

/// Whether the first part of a JSON file is that of a scenario's configuration, which often lies beside its
/// logs.
bool is_examiner_config(std::string_view text);

} // namespace smscope
