// Finds launches that were ready but did not start, and who held them up.
//
// A launch is ready once the host has issued it and its stream's earlier work has ended. Its wait from there
// has two parts. First it queues behind other streams' launches that still have blocks to start. Then, at the
// head of the queue, it waits for an SM with room, or for one with the shared memory configuration it needs.

#include "core/analysis/finding_rules.h"
#include "core/analysis/sm_room.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace smscope {
namespace {

/// A launch takes about this long from the host to an idle GPU.
constexpr Ticks launch_latency_ns = 8000;

/// When each launch was both issued and at the head of its stream. Its start, if its issue time is unknown.
std::vector<Ticks> ready_times(const Trace& trace) {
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

class WaitFinder {
public:
    WaitFinder(const Trace& trace, const GpuUse& use)
        : trace_(trace), use_(use), ready_(ready_times(trace)) {}

    /// `by_start` are one device's launches.
    void examine_device(const std::vector<LaunchIndex>& by_start, const Progress& progress) {
        std::vector<Ticks> latest_end; // Of the launches up to each place in `by_start`.
        for (size_t place = 0; place < by_start.size(); ++place) {
            progress.check();
            const ExaminedLaunch examined(trace_, use_, by_start[place]);
            collect_rivals(examined, std::span(by_start).first(place), latest_end);
            if (!rivals_.empty()) {
                examine_launch(examined);
            }
            const Ticks end = examined.launch.time.end;
            latest_end.push_back(latest_end.empty() ? end : std::max(end, latest_end.back()));
        }
    }

    std::vector<Finding> findings;

private:
    [[nodiscard]] TimeRange time_of(LaunchIndex index) const { return trace_.launches[index].time; }

    void collect_rivals(const ExaminedLaunch& examined, std::span<const LaunchIndex> earlier,
                        const std::vector<Ticks>& latest_end) {
        constexpr size_t most_looked_back = 1023;
        const Ticks ready = ready_[examined.index];
        const size_t first = earlier.size() - std::min(earlier.size(), most_looked_back);
        rivals_.clear();
        for (size_t place = earlier.size(); place > first && latest_end[place - 1] > ready; --place) {
            const LaunchTrace& other = trace_.launches[earlier[place - 1]];
            const bool same_stream =
                other.stream == examined.launch.stream && other.process == examined.launch.process;
            if (other.time.end > ready && !same_stream) {
                rivals_.push_back(earlier[place - 1]);
            }
        }
    }

    void examine_launch(const ExaminedLaunch& examined) {
        const Ticks ready = ready_[examined.index];
        const Ticks start = examined.launch.time.start;
        const Ticks least_wait = std::max(launch_latency_ns, examined.launch.time.length() / 10);
        // If nothing else ran for most of the wait, the GPU was idle or in another program's hands. The last
        // rival is the one that started first.
        if (start - ready >= least_wait && time_of(rivals_.back()).start > std::midpoint(ready, start)) {
            return;
        }
        const Ticks at_head = examine_queue(examined, least_wait);
        if (start - at_head >= least_wait) {
            examine_head_of_queue(examined, {at_head, start});
        } else if (examined.use.last_start - start >= least_wait) {
            examine_slow_start(examined);
        }
    }

    /// Returns when the launch reached the head of the queue.
    Ticks examine_queue(const ExaminedLaunch& examined, Ticks least_wait) {
        const Ticks ready = ready_[examined.index];
        const Ticks start = examined.launch.time.start;
        Ticks at_head = ready;
        std::optional<LaunchIndex> ahead;
        for (const LaunchIndex rival : rivals_) {
            const Ticks last_start = use_.launches[rival].last_start;
            // A launch cannot have held up one that overtook it.
            if (last_start > at_head && last_start <= start + launch_latency_ns) {
                at_head = std::min(last_start, start);
                ahead = rival;
            }
        }
        if (!ahead || at_head - ready < least_wait) {
            return at_head;
        }
        // A program's launch that starts only after the other's end more likely waited for an event. A
        // scenario has no events.
        if (trace_.scenario || start < time_of(*ahead).end) {
            const bool outranked = trace_.launches[*ahead].priority < examined.launch.priority;
            const WaitReason reason = outranked ? WaitReason::higher_priority : WaitReason::earlier_launch;
            add_queued(examined, {ready, at_head}, *ahead, reason);
        }
        return at_head;
    }

    void examine_head_of_queue(const ExaminedLaunch& examined, TimeRange wait) {
        const auto room = room_during(examined, wait);
        if (!room || room->open >= examined.launch.cluster.count()) {
            return;
        }
        if (room->locked.empty()) {
            add_queued(examined, wait, rivals_.back(), WaitReason::resources);
        } else {
            add_conflict(examined, wait, *room);
        }
    }

    /// It started, but perhaps on only some of the SMs that had room. A quarter of all is worth telling.
    void examine_slow_start(const ExaminedLaunch& examined) {
        const TimeRange starting{examined.launch.time.start, examined.use.last_start};
        const auto room = room_during(examined, starting);
        if (room && !room->locked.empty() && 4 * std::ssize(room->locked) >= examined.device.sm_count) {
            add_conflict(examined, starting, *room);
        }
    }

    /// Looks at the middle of `time`, and keeps only the rivals that ran then.
    std::optional<SmRoom> room_during(const ExaminedLaunch& examined, TimeRange time) {
        const Ticks middle = std::midpoint(time.start, time.end);
        std::erase_if(rivals_, [&](LaunchIndex rival) {
            return time_of(rival).start > middle || time_of(rival).end <= middle;
        });
        for (const LaunchIndex rival : rivals_) {
            block_budget_ -= std::ssize(trace_.launches[rival].blocks);
        }
        if (rivals_.empty() || block_budget_ < 0) {
            return {};
        }
        return room_at(trace_, examined.index, rivals_, middle);
    }

    void add_queued(const ExaminedLaunch& examined, TimeRange wait, LaunchIndex ahead, WaitReason reason) {
        Finding finding = examined.finding(FindingKind::queued_behind, evidence::Queued{reason});
        finding.where = wait;
        finding.waited = wait.length();
        finding.behind = {ahead};
        findings.push_back(std::move(finding));
    }

    void add_conflict(const ExaminedLaunch& examined, TimeRange wait, const SmRoom& room) {
        const evidence::CarveoutConflict conflict{.locked_sms = static_cast<int>(room.locked.size()),
                                                  .needed_config = room.needed_config,
                                                  .found_config = room.largest_locked_config};
        Finding finding = examined.finding(FindingKind::carveout_conflict, conflict);
        finding.where = wait;
        finding.behind = room.lockers;
        if (conflict.locked_sms < examined.device.sm_count) {
            finding.sms = room.locked;
        }
        const TimeRange launch = examined.launch.time;
        if (wait.end <= launch.start) {
            // Starting sooner wins only what the launch now outlasts its rivals by.
            Ticks end_if_cured = launch.end - wait.length();
            for (const LaunchIndex rival : rivals_) {
                end_if_cured = std::max(end_if_cured, time_of(rival).end);
            }
            finding.waited = wait.length();
            finding.lost = std::max<Ticks>(0, launch.end - end_if_cured);
        }
        findings.push_back(std::move(finding));
    }

    const Trace& trace_;
    const GpuUse& use_;
    std::vector<Ticks> ready_;
    /// Other streams' launches that started before the one in hand and still ran when it was ready, latest
    /// first.
    std::vector<LaunchIndex> rivals_;
    /// Bounds the work on a trace where thousands of launches wait behind a huge one.
    std::int64_t block_budget_ = 200'000'000;
};

} // namespace

std::vector<Finding> find_waits(const Trace& trace, const GpuUse& use, const Progress& progress) {
    if (trace.unit != TimeUnit::nanoseconds) {
        return {};
    }
    WaitFinder finder(trace, use);
    for (const GpuUse::OneDevice& device : use.devices) {
        finder.examine_device(device.launches, progress);
    }
    return std::move(finder.findings);
}

} // namespace smscope
