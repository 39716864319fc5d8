#pragma once

namespace smscope {

class RecordingVendor;

/// Serves a client on stdin and stdout until it hangs up. GPU work goes to a worker process, which is
/// replaced when it faults, sticks or dies, so the link outlives any kernel.
int supervise(const RecordingVendor& recording);

} // namespace smscope
