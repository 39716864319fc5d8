#pragma once

#include "core/trace/ticks.h"

#include <vector>

namespace smscope {

/// Gives each slice the lowest track that is free at its start, in time logarithmic in the tracks.
class TrackPacker {
public:
    /// Tracks are numbered from 0, and come into use in order.
    size_t place(TimeRange time);

private:
    static constexpr Ticks always_free = INT64_MIN;

    void double_tracks();

    /// A binary tree, with its root at 1 and node n's children at 2n and 2n + 1. The second half are the
    /// leaves: the time from which each track is free. Any other node holds the earlier of its children's
    /// times.
    std::vector<Ticks> free_from_{always_free, always_free};
};

} // namespace smscope
