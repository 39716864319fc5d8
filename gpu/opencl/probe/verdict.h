#pragma once

#include "core/protocol/self_check.h"
#include "gpu/opencl/probe/groups.h"

namespace smscope::opencl {

/// One launch of `spin` that fills the device, as the probe and as OpenCL saw it.
struct SpinSample {
    std::vector<GroupRecord> records;
    TimeRange event_ns;
};

struct Verdict {
    SelfCheck check;
    Calibration calibration; ///< Usable only if the check passed.
    /// Whether all that failed may be due to other work on the device, which longer launches would outlast.
    bool is_worth_retrying = false;
};

/// The self-check's judgement of two or more launches that ran one after another.
Verdict judge_spins(std::span<const SpinSample> samples, const Dialect& dialect, int unit_count);

} // namespace smscope::opencl
