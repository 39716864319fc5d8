#pragma once

#include "core/timeline/timeline.h"

namespace smscope {

struct DurationBin {
    std::int64_t count = 0;
    // Its longest, which means nothing where `count` is 0.
    BlockRef longest;         ///< If blocks were counted.
    size_t longest_range = 0; ///< If turns or phases were: a place in Inside::ranges.
};

/// A histogram of durations. Bins are a whole number of ticks wide, so none gets more than its share.
struct Durations {
    Ticks first = 0; ///< Where the first bin starts.
    Ticks bin_width = 1;
    std::vector<DurationBin> bins; ///< Empty when there was nothing to count.
    std::int64_t count = 0;
    Ticks shortest = 0;
    Ticks median = 0;
    Ticks longest = 0;

    [[nodiscard]] Ticks edge(size_t bin) const { return first + bin_width * static_cast<Ticks>(bin); }
    [[nodiscard]] std::optional<size_t> bin_of(Ticks duration) const;
};

/// Of the blocks of `launches` that start within `starts`, in at most `max_bins` bins. Linear in blocks.
Durations durations_of(const Timeline& timeline, std::span<const size_t> launches, TimeRange starts,
                       size_t max_bins, const Progress& progress = {});
/// Of the turns or phases at these places in Inside::ranges. Linear.
Durations durations_of(const Inside& inside, std::span<const size_t> ranges, size_t max_bins);

} // namespace smscope
