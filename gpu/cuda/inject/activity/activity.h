#pragma once

// CUPTI's activity records: copies, and for spool::Method::kernel_times the kernels too. The agent applies
// the filters to those kernels afterwards.
namespace smscope::inject {

/// Tells the listener() what this needs to hear.
void prepare_activity_recording();
/// Once CUPTI is being listened to.
void start_activity_recording();

} // namespace smscope::inject
