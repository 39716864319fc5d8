#pragma once

#include "core/trace/trace.h"

#include <algorithm>

namespace smscope {

/// Finds the launches near a stretch of time without looking at each. Launches are issued roughly in order
/// of time, so it keeps the time that each batch of them covers, and skips whole batches.
class LaunchesByTime {
public:
    void add(std::uint32_t launch, TimeRange time) {
        if (launches_.size() % batch_size == 0) {
            batches_.push_back(time);
        }
        TimeRange& batch = batches_.back();
        batch = {std::min(batch.start, time.start), std::max(batch.end, time.end)};
        launches_.push_back(launch);
    }

    /// Calls visit(launch), in the order of adding, for each that touches [from, to], and for some more.
    template <typename Visit>
    void for_each_near(double from, double to, Visit visit) const {
        for (size_t batch = 0; batch < batches_.size(); ++batch) {
            const TimeRange time = batches_[batch];
            if (static_cast<double>(time.end) < from || static_cast<double>(time.start) > to) {
                continue;
            }
            const size_t last = std::min((batch + 1) * batch_size, launches_.size());
            for (size_t i = batch * batch_size; i < last; ++i) {
                visit(size_t{launches_[i]});
            }
        }
    }

private:
    static constexpr size_t batch_size = 256;

    std::vector<std::uint32_t> launches_;
    std::vector<TimeRange> batches_;
};

} // namespace smscope
