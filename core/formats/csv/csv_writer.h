#pragma once

#include "core/formats/blocks/block_export.h"

namespace smscope {

/// A header and a row for each block, warp and range, with no comment lines. Fails if there is no block to
/// write.
void write_block_csv(const Trace& trace, const TextSink& sink, const Progress& progress = {},
                     const BlockFilter& filter = {});

/// `text` as one CSV cell that a spreadsheet shows as text and never evaluates.
std::string csv_text_cell(std::string_view text);

} // namespace smscope
