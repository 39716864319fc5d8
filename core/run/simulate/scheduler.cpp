// An event simulation of the GPU's block scheduler.
//
// A launch "arrives" once the host has issued it and the launch before it in its stream has ended. Arrived
// launches queue by priority, then by age, and only the "head" of that queue starts blocks: one block or
// cluster at a time, wherever the SmPool finds room. A block's end is known when it starts, so the "release"
// of its seat is queued then. When the head has no room, time jumps to the next release or arrival.
//
// Times are doubles in ns, since blocks start less than 1 ns apart; they are rounded only when stored.

#include "core/run/simulate/scheduler.h"

#include "core/run/simulate/event_queue.h"
#include "core/run/simulate/sm_pool.h"

#include <queue>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

namespace smscope {
namespace {

Ticks to_ticks(double ns) {
    return static_cast<Ticks>(std::floor(ns + 0.5));
}

/// The index of a cluster's nth block, where clusters and their blocks both count x fastest.
std::uint32_t clustered_block_index(Dim3 grid, Dim3 cluster, std::uint32_t sequence) {
    const auto size = static_cast<std::uint32_t>(cluster.count());
    const Dim3 outer =
        Dim3{grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z}.position_of(sequence / size);
    const Dim3 inner = cluster.position_of(sequence % size);
    return static_cast<std::uint32_t>(grid.index_of(
        {outer.x * cluster.x + inner.x, outer.y * cluster.y + inner.y, outer.z * cluster.z + inner.z}));
}

/// From -0.5 to 0.5. The scheduler hears of blocks that end together in no fixed order, and fills the SMs
/// that it hears of first. With equal gaps it would spread the next launch evenly, which hardware does not.
double refill_scatter(int sm, double end_ns) {
    // Both SMs of a pair, and all ends within 2^12 ns (4 µs), get the same value. Any cheap hash would do.
    const auto pair = static_cast<std::uint32_t>(sm / 2);
    const auto moment = static_cast<std::uint32_t>(static_cast<std::int64_t>(end_ns) >> 12);
    const std::uint32_t hash = (pair + moment * 40503U) * 2654435761U;
    return (hash >> 16 & 255) / 255.0 - 0.5;
}

class Scheduler {
public:
    Scheduler(const Device& device, std::vector<LaunchTrace>& launches, const BlockDuration& duration)
        : timing_(device.scheduling), launches_(launches), duration_(duration), pool_(device),
          states_(launches.size()) {
        std::unordered_map<std::int64_t, LaunchIndex> last_in_stream;
        for (LaunchIndex index = 0; index < launches.size(); ++index) {
            LaunchTrace& launch = launches_[index];
            demands_.push_back(
                demand_of(device.arch, *launch.shape, static_cast<int>(launch.cluster.count())));
            states_[index].block_count = static_cast<size_t>(launch.grid->count());
            const auto [last, is_first] = last_in_stream.try_emplace(launch.stream, index);
            if (is_first) {
                arrivals_.emplace(static_cast<double>(launch.issued.value_or(0)), index);
            } else {
                states_[last->second].next_in_stream = index;
                last->second = index;
            }
        }
    }

    void run(const Progress& progress) {
        double total = 0;
        for (const State& state : states_) {
            total += static_cast<double>(state.block_count);
        }
        now_ = arrivals_.empty() ? 0 : arrivals_.top().first;
        for (std::uint64_t step = 0; !arrivals_.empty() || !ready_.empty(); ++step) {
            if (step % 65536 == 0) {
                progress.step(static_cast<double>(started_) / total, "Simulating");
            }
            take_due_events();
            if (ready_.empty() || !dispatch_one()) {
                wait_for_next_event();
            }
        }
    }

private:
    static constexpr LaunchIndex no_head = SIZE_MAX;

    struct State {
        size_t block_count = 0;
        std::optional<LaunchIndex> next_in_stream;
        double end = 0;           ///< Of the blocks that have started so far.
        double waiting_since = 0; ///< When it arrived, or last lost the head of the queue.
    };

    struct Release {
        double time;
        Seat seat;
        LaunchIndex launch;
    };

    using Arrival = std::pair<double, LaunchIndex>; ///< A time and a launch; ties go to the first issued.

    struct Ready {
        int priority;
        double arrival;
        LaunchIndex launch;

        auto operator<=>(const Ready&) const = default;
    };

    /// A wait that continues the last one for the same reason extends it.
    void record_wait(LaunchIndex index, WaitReason reason, double from, double to, LaunchIndex behind) {
        const TimeRange time{to_ticks(from), to_ticks(to)};
        auto& waits = launches_[index].waits;
        if (!waits.empty() && waits.back().reason == reason && waits.back().time.end == time.start) {
            waits.back().time.end = time.end;
            waits.back().behind = behind;
        } else if (time.length() > 0) {
            waits.push_back({reason, time, behind});
        }
    }

    void take_due_events() {
        for (; !releases_.empty() && releases_.top().time <= now_; releases_.pop()) {
            pool_.release(releases_.top().seat, releases_.top().launch);
        }
        for (; !arrivals_.empty() && arrivals_.top().first <= now_; arrivals_.pop()) {
            const auto [time, index] = arrivals_.top();
            ready_.insert({.priority = launches_[index].priority, .arrival = time, .launch = index});
            states_[index].waiting_since = time;
        }
        if (!ready_.empty() && ready_.begin()->launch != head_) {
            change_head(ready_.begin()->launch);
        }
    }

    /// Only the head of the queue starts blocks, even where another launch's would fit.
    void change_head(LaunchIndex index) {
        if (head_ != no_head) {
            states_[head_].waiting_since = now_;
            const bool outranked = launches_[head_].priority < launches_[index].priority;
            record_wait(index, outranked ? WaitReason::higher_priority : WaitReason::earlier_launch,
                        states_[index].waiting_since, now_, head_);
        }
        head_ = index;
        launches_[index].blocks.reserve(states_[index].block_count);
        pool_.select(demands_, index);
    }

    /// Starts the head's next block or cluster, if there is room for it.
    bool dispatch_one() {
        if (!pool_.place(placed_)) {
            return false;
        }
        LaunchTrace& launch = launches_[head_];
        State& state = states_[head_];
        const bool clustered = placed_.size() > 1;
        for (const Seat& seat : placed_) {
            const auto sequence = static_cast<std::uint32_t>(launch.blocks.size());
            const std::uint32_t index =
                clustered ? clustered_block_index(*launch.grid, launch.cluster, sequence) : sequence;
            const double end = now_ + duration_(head_, index);
            check_schedule_length(end);
            launch.blocks.push_back(
                {to_ticks(now_), to_ticks(end), index, static_cast<std::uint16_t>(seat.sm)});
            const double refill = clustered ? timing_.cluster_refill_ns : timing_.refill_ns;
            const double scatter = timing_.refill_ns * refill_scatter(placed_.front().sm, end);
            releases_.push({.time = end + refill + scatter, .seat = seat, .launch = head_});
            state.end = std::max(state.end, end);
        }
        started_ += placed_.size();
        now_ += timing_.start_interval_ns * static_cast<double>(placed_.size());
        if (launch.blocks.size() == state.block_count) {
            ready_.erase(ready_.begin());
            queue_next_in_stream(state);
        }
        return true;
    }

    void queue_next_in_stream(const State& all_started) {
        if (all_started.next_in_stream) {
            const LaunchIndex next = *all_started.next_in_stream;
            const auto issued = static_cast<double>(launches_[next].issued.value_or(0));
            record_wait(next, WaitReason::stream_order, issued, all_started.end, head_);
            arrivals_.emplace(std::max({issued, all_started.end + timing_.stream_gap_ns, now_}), next);
        }
    }

    void wait_for_next_event() {
        double next = arrivals_.empty() ? INFINITY : arrivals_.top().first;
        if (!ready_.empty()) {
            if (releases_.empty()) {
                fail(ErrorKind::does_not_fit, "Launch '{}' does not fit, even on an idle GPU.",
                     launches_[head_].name);
            }
            next = std::min(next, releases_.top().time);
            // Once its first block runs, a launch that waits for room is simply running.
            if (launches_[head_].blocks.empty()) {
                record_wait(head_,
                            pool_.locked_out_by_config() ? WaitReason::smem_config : WaitReason::resources,
                            now_, next, releases_.top().launch);
            }
        }
        now_ = std::max(now_, next);
    }

    Scheduling timing_;
    std::vector<LaunchTrace>& launches_;
    const BlockDuration& duration_;
    SmPool pool_;
    std::vector<State> states_;
    std::vector<Demand> demands_;
    EventQueue<Release> releases_;
    std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> arrivals_;
    std::set<Ready> ready_;
    std::vector<Seat> placed_; ///< Of the block or cluster being started; kept to spare an allocation.
    LaunchIndex head_ = no_head;
    double now_ = 0;
    size_t started_ = 0;
};

} // namespace

void check_schedule_length(double end_ns) {
    if (end_ns >= static_cast<double>(max_ticks)) {
        constexpr double ns_per_year = 365.25 * 24 * 3600e9;
        fail(ErrorKind::does_not_fit,
             "The schedule would last over {:.0f} years, which is more than a trace can hold. Use fewer or "
             "shorter blocks.",
             static_cast<double>(max_ticks) / ns_per_year);
    }
}

void schedule_blocks(const Device& device, std::vector<LaunchTrace>& launches, const BlockDuration& duration,
                     const Progress& progress) {
    Scheduler(device, launches, duration).run(progress);
}

} // namespace smscope
