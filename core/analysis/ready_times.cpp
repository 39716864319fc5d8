#include "core/analysis/ready_times.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace smscope {
namespace {

std::vector<Ticks> ready_in_stream_order(const Trace& trace) {
    using Stream = std::tuple<int, int, std::int64_t>;
    const auto stream_of = [](const LaunchTrace& launch) {
        return Stream{launch.device, launch.process, launch.stream};
    };
    std::map<Stream, std::vector<Ticks>> ends;
    for (const LaunchTrace& launch : trace.launches) {
        ends[stream_of(launch)].push_back(launch.time.end);
    }
    for (const Span& span : trace.spans) {
        if (span.kind == Span::Kind::copy && span.device) {
            ends[{*span.device, span.process, span.track}].push_back(span.time.end);
        }
    }
    for (auto& [stream, times] : ends) {
        std::ranges::sort(times);
    }
    std::vector<Ticks> ready;
    for (const LaunchTrace& launch : trace.launches) {
        const std::vector<Ticks>& times = ends[stream_of(launch)];
        const auto later = std::ranges::upper_bound(times, launch.time.start);
        const Ticks issued = std::min(launch.issued.value_or(launch.time.start), launch.time.start);
        ready.push_back(later == times.begin() ? issued : std::max(issued, *std::prev(later)));
    }
    return ready;
}

/// For each stream, when all that it had been given by some time was done.
class StreamProgress {
public:
    /// Each stream's additions come in order of `given`.
    void add(int process, std::int64_t stream, Ticks given, Ticks done) {
        std::vector<Mark>& marks = marks_[{process, stream}];
        marks.push_back({given, marks.empty() ? done : std::max(done, marks.back().done)});
    }

    [[nodiscard]] Ticks done_with(int process, std::int64_t stream, Ticks given_by) const {
        const auto found = marks_.find({process, stream});
        if (found == marks_.end()) {
            return INT64_MIN;
        }
        const auto later = std::ranges::upper_bound(found->second, given_by, {}, &Mark::given);
        return later == found->second.begin() ? INT64_MIN : std::prev(later)->done;
    }

private:
    struct Mark {
        Ticks given = 0;
        Ticks done = 0;
    };
    std::map<std::pair<int, std::int64_t>, std::vector<Mark>> marks_;
};

/// A launch, a copy or a wait, as the host gave it to a stream.
struct StreamOrder {
    Ticks given = 0;
    int process = 0;
    std::int64_t stream = 0;
    Ticks done = 0;
    const EventWait* wait = nullptr; ///< A wait is done when the other stream has reached its event.
};

std::vector<StreamOrder> orders_by_time(const Trace& trace) {
    std::vector<StreamOrder> orders;
    for (const LaunchTrace& launch : trace.launches) {
        orders.push_back(
            {launch.issued.value_or(launch.time.start), launch.process, launch.stream, launch.time.end});
    }
    for (const Span& span : trace.spans) {
        if (span.kind == Span::Kind::copy) {
            orders.push_back(
                {span.issued.value_or(span.time.start), span.process, span.track, span.time.end});
        }
    }
    for (const EventWait& wait : trace.event_waits) {
        orders.push_back(
            {.given = wait.issued, .process = wait.process, .stream = wait.stream, .wait = &wait});
    }
    std::ranges::stable_sort(orders, {}, &StreamOrder::given);
    return orders;
}

/// When the waits that each stream had been given were over. A wait passes on those of the stream waited for.
StreamProgress progress_of_waits(const Trace& trace) {
    StreamProgress everything;
    StreamProgress waits;
    for (StreamOrder& order : orders_by_time(trace)) {
        if (order.wait != nullptr) {
            order.done = everything.done_with(order.process, order.wait->on_stream, order.wait->recorded);
            waits.add(order.process, order.stream, order.given, order.done);
        }
        everything.add(order.process, order.stream, order.given, order.done);
    }
    return waits;
}

} // namespace

std::vector<Ticks> ready_times(const Trace& trace) {
    std::vector<Ticks> ready = ready_in_stream_order(trace);
    if (trace.event_waits.empty()) {
        return ready;
    }
    const StreamProgress waits = progress_of_waits(trace);
    for (LaunchIndex index = 0; index < ready.size(); ++index) {
        const LaunchTrace& launch = trace.launches[index];
        const Ticks released =
            waits.done_with(launch.process, launch.stream, launch.issued.value_or(launch.time.start));
        ready[index] = std::clamp(released, ready[index], std::max(ready[index], launch.time.start));
    }
    return ready;
}

bool shows_event_waits(const Trace& trace) {
    return trace.scenario || !trace.event_waits.empty();
}

} // namespace smscope
