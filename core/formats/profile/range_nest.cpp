#include "core/formats/profile/range_nest.h"

#include <algorithm>
#include <tuple>

namespace smscope {

RangeNest::RangeNest(std::deque<Profile::Range>& ranges) : ranges_(ranges), parents_(ranges.size(), none) {
    std::ranges::stable_sort(ranges, {}, [](const Profile::Range& range) {
        return std::tuple(range.process, range.thread, range.time.start, -range.time.end);
    });
    for (size_t i = 1; i < ranges.size(); ++i) {
        parents_[i] = open_from(i - 1, ranges[i].process, ranges[i].thread, ranges[i].time.start);
    }
}

std::vector<const Profile::Range*> RangeNest::around(std::int64_t process, std::int64_t thread,
                                                     Ticks time) const {
    constexpr size_t deepest = 16;
    const auto later =
        std::ranges::upper_bound(ranges_, std::tuple(process, thread, time), {}, [](const auto& range) {
            return std::tuple(range.process, range.thread, range.time.start);
        });
    const size_t last_started =
        later == ranges_.begin() ? none : static_cast<size_t>(later - ranges_.begin()) - 1;
    std::vector<const Profile::Range*> found;
    size_t at = open_from(last_started, process, thread, time);
    while (at != none && found.size() < deepest) {
        found.push_back(&ranges_[at]);
        at = open_from(parents_[at], process, thread, time);
    }
    return found;
}

size_t RangeNest::open_from(size_t at, std::int64_t process, std::int64_t thread, Ticks time) const {
    // Only ranges that overlap without nesting make chains this long.
    constexpr int most_steps = 1000;
    for (int step = 0; at != none && step < most_steps; ++step, at = parents_[at]) {
        if (ranges_[at].process != process || ranges_[at].thread != thread) {
            break;
        }
        if (ranges_[at].time.end > time) {
            return at;
        }
    }
    return none;
}

} // namespace smscope
