#pragma once

// A recording or a profile as a scenario, so that it can be put on the knobs.

#include "core/trace/trace.h"

namespace smscope {

/// The trace's launches as a scenario, launch for launch: its own if it has one, else recorded launches of
/// the same shapes, streams and issue times. Fails as check_replayable() does.
Scenario scenario_of(const Trace& trace);

/// Fails unless the model can take the trace: blocks of known shapes, timed in ns, on one GPU.
void check_replayable(const Trace& trace);

/// The GPU of a replayable trace.
inline const Device& replayed_device(const Trace& trace) {
    return trace.devices.at(static_cast<size_t>(trace.launches.at(0).device));
}

/// Where that is unknown, a launch counts as issued when it started.
inline Ticks issue_time_of(const LaunchTrace& launch) {
    return launch.issued.value_or(launch.time.start);
}

struct StreamId {
    int process = 0;
    std::int64_t stream = 0;

    auto operator<=>(const StreamId&) const = default;
};

inline StreamId stream_of(const LaunchTrace& launch) {
    return {launch.process, launch.stream};
}

/// scenario_of() numbers a trace's streams from 0. This turns those numbers back into the trace's own.
class RecordedStreams {
public:
    explicit RecordedStreams(const Trace& trace);

    /// A number that the trace did not use gives a new stream in the launch's process.
    void put_in_stream(LaunchTrace& launch, int number) const;

private:
    std::vector<StreamId> by_number_;
    std::int64_t highest_ = 0;
};

} // namespace smscope
