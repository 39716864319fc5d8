#pragma once

#include "core/formats/imported.h"
#include "core/formats/profilers/json_reader.h"
#include "core/formats/profilers/profile.h"

#include <variant>

namespace smscope {

/// Blocks if the events have SM and block arguments; otherwise the PyTorch profiler's kernels.
std::variant<Imported, Profile> read_chrome_events(JsonReader& reader, const Progress& progress);
Imported read_examiner_log(JsonReader& reader);
Imported read_rocprof_occupancy(JsonReader& reader, const Progress& progress);

} // namespace smscope
