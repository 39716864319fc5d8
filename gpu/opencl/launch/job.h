#pragma once

#include "gpu/opencl/launch/launch_kernel.h"

namespace smscope::opencl {

/// One launch, ready to go: its kernel, arguments and data. It holds until the context's next run.
class Job {
public:
    virtual ~Job() = default;

    virtual LaunchKernel& kernel() = 0;
    /// The kernel's own.
    [[nodiscard]] virtual std::vector<Argument> arguments(Pass pass) const = 0;
    /// Puts the data back as it was before any run.
    virtual void reset(Pass /*pass*/) {}
    /// Fails if the kernel is seen to have written outside its buffers.
    virtual void check_bounds() const {}
    /// After the measured pass: sets the result, and what else only the job knows.
    virtual void finish(LaunchTrace& /*launch*/) {}
};

/// Zeroed, for the probe of a launch with this grid. Launches of different `owner`s share none.
const Buffer& fresh_records(Context& context, std::string_view owner, Dim3 grid);
std::vector<GroupRecord> download_records(const Buffer& records, Dim3 grid);

/// Resets the job and runs it, with the probe if `records` is not null. Gives its event's time.
TimeRange run_job(Context& context, Job& job, Pass pass, const Buffer* records);

} // namespace smscope::opencl
