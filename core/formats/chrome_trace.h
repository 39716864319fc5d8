#pragma once

#include "core/formats/block_export.h"

#include <filesystem>

namespace smscope {

/// Chrome trace JSON with a process per SM and a track per slot, since slices on a track must nest.
void write_chrome_trace(const Trace& trace, const TextSink& sink, const Progress& progress = {},
                        const BlockFilter& filter = {});
void save_chrome_trace(const Trace& trace, const std::filesystem::path& path, const Progress& progress = {},
                       const BlockFilter& filter = {});

} // namespace smscope
