#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace smscope {

/// Events by their `time`, a double of zero or more, earliest first. Pushing and popping take O(log n).
///
/// It is a tournament tree. Each event has a slot, which is a leaf; an empty slot holds the latest time there
/// is. Every inner node holds the earlier of its two children, so the root holds the next event. A changed
/// slot plays its matches again up to the root. Unlike a heap's, that path is known beforehand, so no load or
/// branch waits on a comparison.
template <typename Event>
class EventQueue {
public:
    [[nodiscard]] bool empty() const { return free_.size() == events_.size(); }
    [[nodiscard]] const Event& top() const { return events_[tree_[1].slot]; }

    void push(const Event& event) {
        if (free_.empty()) {
            grow();
        }
        const std::size_t slot = free_.back();
        free_.pop_back();
        events_[slot] = event;
        enter(slot);
    }

    void pop() {
        free_.push_back(tree_[1].slot);
        play_to_root({INT64_MAX, free_.back()});
    }

private:
    struct Entrant {
        std::int64_t time_bits = INT64_MAX; ///< They sort as the time does.
        std::size_t slot = 0;
    };

    void enter(std::size_t slot) { play_to_root({std::bit_cast<std::int64_t>(events_[slot].time), slot}); }

    void play_to_root(Entrant winner) {
        std::size_t node = events_.size() + winner.slot;
        for (; node > 1; node /= 2) {
            tree_[node] = winner;
            const Entrant rival = tree_[node ^ 1];
            // The slot is chosen by a mask, since a branch here would be mispredicted half the time.
            const std::size_t all_ones_if_beaten =
                0 - static_cast<std::size_t>(rival.time_bits < winner.time_bits);
            winner.slot ^= (winner.slot ^ rival.slot) & all_ones_if_beaten;
            winner.time_bits = std::min(rival.time_bits, winner.time_bits);
        }
        tree_[node] = winner;
    }

    void grow() {
        const std::size_t taken = events_.size();
        events_.resize(std::max<std::size_t>(1, 2 * taken));
        tree_.assign(2 * events_.size(), {});
        for (std::size_t slot = 0; slot < taken; ++slot) {
            enter(slot);
        }
        for (std::size_t slot = taken; slot < events_.size(); ++slot) {
            free_.push_back(slot);
        }
    }

    std::vector<Event> events_;
    std::vector<std::size_t> free_;
    std::vector<Entrant> tree_; ///< Node n holds the winner of 2n and 2n + 1; the leaves are the slots.
};

} // namespace smscope
