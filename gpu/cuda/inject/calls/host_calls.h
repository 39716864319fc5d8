#pragma once

// What every way of recording takes from the host's side.
namespace smscope::inject {

/// Logs cudaProfilerStart and cudaProfilerStop, and tells the Selection.
void watch_profiler_range();

/// Logs the program's calls that wait for the GPU, copy, allocate or load code.
void watch_host_waits();

} // namespace smscope::inject
