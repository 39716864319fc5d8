#pragma once

#include "core/text/finding_text.h"

namespace smscope {

/// Writes the title, text and marker of a finding about what happens inside blocks. `ahead` is the name of
/// the launch that it waited for, if any.
void word_inside_finding(WordedFinding& finding, const evidence::InsideBlocks& evidence, const Trace& trace,
                         std::string_view ahead, Voice voice);

} // namespace smscope
