#pragma once

#include "core/analysis/findings.h"

namespace smscope {

/// What a finding about an idle GPU says. `next` is the name of the launch that ends its longest gap.
std::string idle_text(const Finding& finding, const evidence::IdleGpu& idle, const Trace& trace,
                      std::string_view next);

} // namespace smscope
