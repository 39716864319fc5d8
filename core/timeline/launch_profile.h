#pragma once

#include "core/timeline/step_series.h"

namespace smscope {

/// How many of one launch's blocks were resident on the whole GPU, at any time: its starts and its ends,
/// each sorted, with prefix sums. About 9 bytes a block; queries are logarithmic. Exact for launches
/// shorter than 2^32 ticks (4 s); longer ones are rounded to 2^-31 of their length.
class LaunchProfile {
public:
    LaunchProfile() = default;
    explicit LaunchProfile(std::span<const Block> blocks);

    [[nodiscard]] std::int64_t started_before(Ticks time) const;
    [[nodiscard]] std::int64_t ended_before(Ticks time) const;
    /// The time that blocks were resident before `time`, summed over blocks.
    [[nodiscard]] double block_time_before(double time) const;
    /// Adds `weight` times the mean number of resident blocks to each column.
    void accumulate(const Columns& columns, double weight, std::span<float> sums) const;

private:
    struct Sorted {
        std::vector<std::uint32_t> offsets;
        std::vector<std::uint64_t> sums; ///< Of the offsets before every 16th.

        /// How many offsets lie below each multiple of 2^bucket_bits, which leaves a search a few to look at.
        std::vector<std::uint32_t> buckets;
        int bucket_bits = 0;

        void finish();
        [[nodiscard]] size_t bucket_of(double offset) const;
        [[nodiscard]] size_t count_below(double offset) const;
        [[nodiscard]] std::uint64_t sum_of_first(size_t count) const;
        /// Has the memory that these offsets' counts and sums need fetched all at once.
        void prefetch(std::span<const double> wanted) const;
    };

    [[nodiscard]] double offset_of(double time) const;
    [[nodiscard]] double block_time(double offset) const;

    Ticks origin_ = 0;
    double scale_ = 1; ///< Ticks per unit of offset.
    Sorted starts_;
    Sorted ends_;
};

} // namespace smscope
