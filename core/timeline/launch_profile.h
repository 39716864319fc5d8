#pragma once

#include "core/timeline/columns.h"
#include "core/timeline/sorted_offsets.h"

namespace smscope {

/// How many of one launch's blocks were resident on the whole GPU, at any time. About 9.5 bytes a block;
/// queries are logarithmic. Exact for launches shorter than 2^32 ticks (4 s); longer ones are rounded to
/// 2^-31 of their length.
class LaunchProfile {
public:
    LaunchProfile() = default;
    explicit LaunchProfile(std::span<const Block> blocks);
    /// These count warps, or any other stretches of time, where the rest of this speaks of blocks.
    explicit LaunchProfile(std::span<const Warp> warps);
    explicit LaunchProfile(std::span<const TimeRange> times);

    [[nodiscard]] std::int64_t started_before(Ticks time) const;
    [[nodiscard]] std::int64_t ended_before(Ticks time) const;
    /// The time that blocks were resident before `time`, summed over blocks.
    [[nodiscard]] double block_time_before(double time) const;
    /// Adds `weight` times the mean number of resident blocks to each column.
    void accumulate(const Columns& columns, double weight, std::span<float> sums) const;

private:
    template <typename Item>
    void index(std::span<const Item> items);
    [[nodiscard]] double offset_of(double time) const;
    [[nodiscard]] double block_time_at(double offset) const;

    Ticks origin_ = 0;
    double ticks_per_offset_ = 1;
    SortedOffsets starts_;
    SortedOffsets ends_;
};

} // namespace smscope
