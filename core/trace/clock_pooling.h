#pragma once

#include "core/trace/clock_curve.h"

namespace smscope {

/// A coarse timer and few readings cannot show one SM when its clock changed. But the SMs change together, so
/// this fits one curve to the readings of them all, and gives it to each SM whose readings it explains.
/// `curves` are the SMs' own, of which the most broken has `most_stretches`. Readings are sorted by cycle.
void refit_together(const std::vector<std::vector<ClockPair>>& pairs_by_sm, std::int64_t timer_step_ns,
                    size_t most_stretches, std::vector<ClockCurve>& curves);

} // namespace smscope
