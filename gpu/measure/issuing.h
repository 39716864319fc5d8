#pragma once

#include "gpu/measure/rig.h"

#include <functional>

namespace smscope {

/// When the host is to issue a launch, and where.
struct IssueTime {
    int stream = 0;
    double at_ns = 0;
};

/// What a back end does to issue launches.
struct IssueSteps {
    std::function<void(LaunchIndex)> prepare; ///< All that can be done ahead of the launch's time.
    std::function<void(LaunchIndex)> launch;
    std::function<void()> wait_for_all;
};

/// Issues each launch at its time, counted from the first, and waits for their end. The device must be idle.
Issued issue_on_time(const std::vector<IssueTime>& launches, const IssueSteps& steps);

} // namespace smscope
