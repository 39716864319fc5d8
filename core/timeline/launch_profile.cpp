// It does not matter which end belongs to which start. By a time t, the blocks have been resident for
//
//     (the ends before t, summed) - (the starts before t, summed) + t * (the blocks still resident)
//
// so the starts and the ends are each kept sorted, with sums. The mean number resident during a column is
// the difference between that time at its two edges, divided by its width, however many blocks lie in it.

#include "core/timeline/launch_profile.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace smscope {

template <typename Item>
void LaunchProfile::index(std::span<const Item> items) {
    if (items.empty()) {
        return;
    }
    origin_ = items.front().start;
    Ticks last = origin_;
    for (const Item& item : items) {
        origin_ = std::min(origin_, item.start);
        last = std::max({last, item.start, item.end});
    }
    const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(last - origin_)));
    const int shift = std::max(0, bits - 32);
    ticks_per_offset_ = std::ldexp(1.0, shift);

    const auto offset = [&](Ticks time) { return static_cast<std::uint32_t>((time - origin_) >> shift); };
    std::vector<std::uint32_t> starts(items.size());
    std::vector<std::uint32_t> ends(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
        starts[i] = offset(items[i].start);
        ends[i] = offset(std::max(items[i].start, items[i].end));
    }
    starts_ = SortedOffsets(std::move(starts));
    ends_ = SortedOffsets(std::move(ends));
}

LaunchProfile::LaunchProfile(std::span<const Block> blocks) {
    index(blocks);
}

LaunchProfile::LaunchProfile(std::span<const Warp> warps) {
    index(warps);
}

LaunchProfile::LaunchProfile(std::span<const TimeRange> times) {
    index(times);
}

double LaunchProfile::offset_of(double time) const {
    return (time - static_cast<double>(origin_)) / ticks_per_offset_;
}

double LaunchProfile::block_time_at(double offset) const {
    const size_t started = starts_.count_below(offset);
    const size_t ended = ends_.count_below(offset);
    // The two large sums cancel in integers, before anything is rounded.
    const auto sums = static_cast<std::int64_t>(ends_.sum_of_first(ended) - starts_.sum_of_first(started));
    const auto resident = static_cast<double>(started - ended);
    return ticks_per_offset_ * (static_cast<double>(sums) + offset * resident);
}

std::int64_t LaunchProfile::started_before(Ticks time) const {
    return static_cast<std::int64_t>(starts_.count_below(offset_of(static_cast<double>(time))));
}

std::int64_t LaunchProfile::ended_before(Ticks time) const {
    return static_cast<std::int64_t>(ends_.count_below(offset_of(static_cast<double>(time))));
}

double LaunchProfile::block_time_before(double time) const {
    return block_time_at(offset_of(time));
}

void LaunchProfile::accumulate(const Columns& columns, double weight, std::span<float> sums) const {
    if (starts_.empty()) {
        return;
    }
    const auto column_of = [&](double offset) {
        const double time = static_cast<double>(origin_) + offset * ticks_per_offset_;
        const double column = (time - columns.start) / columns.width;
        return static_cast<int>(std::clamp(column, 0.0, static_cast<double>(columns.count)));
    };
    const int last = std::min(column_of(ends_.largest()) + 1, columns.count);
    int column = column_of(0);
    double before = block_time_before(columns.edge(column));
    while (column < last) {
        // A batch at a time, since each edge lies in memory of its own.
        std::array<double, 32> batch;
        const std::span edges = std::span(batch).first(std::min<size_t>(batch.size(), last - column));
        for (size_t i = 0; i < edges.size(); ++i) {
            edges[i] = offset_of(columns.edge(column + 1 + static_cast<int>(i)));
        }
        starts_.prefetch(edges);
        ends_.prefetch(edges);
        for (const double edge : edges) {
            const double after = block_time_at(edge);
            sums[column] += static_cast<float>(weight * (after - before) / columns.width);
            before = after;
            ++column;
        }
    }
}

} // namespace smscope
