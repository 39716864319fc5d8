#pragma once

#include "core/trace/shared_text.h"
#include "core/trace/ticks.h"

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

namespace smscope {

/// Ties a call of the host to the launches or the copy that it made, within one process. Profilers call it
/// the correlation id.
using CallId = std::uint32_t;
inline constexpr CallId no_call = 0;

/// What a host thread is inside of: a framework's operator, or a call to the GPU's runtime or driver.
enum class HostKind { op, call };

struct HostLabel {
    SharedText name;
    SharedText input_shapes; ///< An operator's.

    bool operator==(const HostLabel&) const = default;
};

/// A profile has several for each launch, so it is small.
struct HostEvent {
    TimeRange time;
    std::uint32_t label = 0; ///< Into HostThread::labels.
    CallId call = no_call;

    bool operator==(const HostEvent&) const = default;
};

/// In order of time, and never overlapping.
using HostLane = std::vector<HostEvent>;

/// What one thread of the host did. What is nested in an event lies in a later lane.
struct HostThread {
    int process = 0; ///< Index into Trace::processes.
    std::int64_t id = 0;
    std::vector<HostLabel> labels;
    std::vector<HostLane> operators;
    std::vector<HostLane> calls;

    [[nodiscard]] const std::vector<HostLane>& lanes(HostKind kind) const {
        return kind == HostKind::op ? operators : calls;
    }
    bool operator==(const HostThread&) const = default;
};

/// An operator or a call, as a file tells it.
struct HostRecord {
    HostKind kind = HostKind::op;
    int process = 0;
    std::int64_t thread = 0;
    TimeRange time;
    HostLabel label;
    CallId call = no_call;
};

/// Makes Trace::host of records that come in any order. Of two with the same time, the first is the outer.
class HostBuilder {
public:
    /// What is nested deeper is left out.
    static constexpr size_t max_lanes = 64;

    void add(const HostRecord& record);
    /// By process, and then by thread.
    std::vector<HostThread> finish();

private:
    using LabelKey = std::pair<std::string_view, std::string_view>;
    struct LabelHash {
        size_t operator()(const LabelKey& key) const;
    };
    struct Thread {
        std::vector<HostLabel> labels;
        std::unordered_map<LabelKey, std::uint32_t, LabelHash> numbers; ///< Each key views its label.
        std::vector<HostEvent> operators;
        std::vector<HostEvent> calls;
    };

    std::map<std::pair<int, std::int64_t>, Thread> threads_;
};

/// cudaStreamWaitEvent: what `stream` is given after `issued` waits for all that `on_stream` had been given
/// when the event was recorded. Both times are the host's.
struct EventWait {
    int process = 0;
    std::int64_t stream = 0;
    Ticks issued = 0;
    std::int64_t on_stream = 0;
    Ticks recorded = 0;

    bool operator==(const EventWait&) const = default;
};

} // namespace smscope
