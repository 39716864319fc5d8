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
    // Both SMs of a pair, and all ends within about 4 µs, get the same value.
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
        std::unordered_map<std::int64_t, int> last_in_stream;
        for (int index = 0; index < std::ssize(launches); ++index) {
            LaunchTrace& launch = launch_at(index);
            demands_.push_back(
                demand_of(device.arch, *launch.shape, static_cast<int>(launch.cluster.count())));
            state_of(index).block_count = static_cast<size_t>(launch.grid->count());
            const auto [last, is_first] = last_in_stream.try_emplace(launch.stream, index);
            if (is_first) {
                arrivals_.emplace(static_cast<double>(launch.issued.value_or(0)), index);
            } else {
                state_of(last->second).next_in_stream = index;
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
    struct State {
        size_t block_count = 0;
        std::optional<int> next_in_stream;
        double end = 0;           ///< Of the blocks that have started so far.
        double waiting_since = 0; ///< When it arrived, or last lost the head of the queue.
    };

    struct Release {
        double time;
        Seat seat;
        int launch;
    };

    using Arrival = std::pair<double, int>; ///< A time and a launch; ties go to the first issued.

    struct Ready {
        int priority;
        double arrival;
        int launch;

        auto operator<=>(const Ready&) const = default;
    };

    LaunchTrace& launch_at(int index) { return launches_[static_cast<size_t>(index)]; }
    State& state_of(int index) { return states_[static_cast<size_t>(index)]; }

    /// A wait that continues the last one for the same reason extends it.
    void note_wait(int index, WaitReason reason, double from, double to, int behind) {
        const TimeRange time{to_ticks(from), to_ticks(to)};
        auto& waits = launch_at(index).waits;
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
            ready_.insert({.priority = launch_at(index).priority, .arrival = time, .launch = index});
            state_of(index).waiting_since = time;
        }
        if (!ready_.empty() && ready_.begin()->launch != head_) {
            change_head(ready_.begin()->launch);
        }
    }

    /// Only the head of the queue starts blocks, even where another launch's would fit.
    void change_head(int index) {
        if (head_ >= 0) {
            state_of(head_).waiting_since = now_;
            const bool outranked = launch_at(head_).priority < launch_at(index).priority;
            note_wait(index, outranked ? WaitReason::higher_priority : WaitReason::earlier_launch,
                      state_of(index).waiting_since, now_, head_);
        }
        head_ = index;
        launch_at(index).blocks.reserve(state_of(index).block_count);
        pool_.select(demands_, index);
    }

    /// Starts the head's next block or cluster, if there is room for it.
    bool dispatch_one() {
        if (!pool_.place(placed_)) {
            return false;
        }
        LaunchTrace& launch = launch_at(head_);
        State& state = state_of(head_);
        const bool clustered = placed_.size() > 1;
        for (const Seat& seat : placed_) {
            const auto sequence = static_cast<std::uint32_t>(launch.blocks.size());
            const std::uint32_t index =
                clustered ? clustered_block_index(*launch.grid, launch.cluster, sequence) : sequence;
            const double end = now_ + duration_(static_cast<size_t>(head_), index);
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

    void queue_next_in_stream(const State& finished) {
        if (finished.next_in_stream) {
            const int next = *finished.next_in_stream;
            const auto issued = static_cast<double>(launch_at(next).issued.value_or(0));
            note_wait(next, WaitReason::stream_order, issued, finished.end, head_);
            arrivals_.emplace(std::max({issued, finished.end + timing_.stream_gap_ns, now_}), next);
        }
    }

    void wait_for_next_event() {
        double next = arrivals_.empty() ? INFINITY : arrivals_.top().first;
        if (!ready_.empty()) {
            if (releases_.empty()) {
                fail(ErrorKind::does_not_fit, "Launch '{}' does not fit, even on an idle GPU.",
                     launch_at(head_).name);
            }
            next = std::min(next, releases_.top().time);
            // Once its first block runs, a launch that waits for room is simply running.
            if (launch_at(head_).blocks.empty()) {
                note_wait(head_,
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
    int head_ = -1;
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
