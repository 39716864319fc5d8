#pragma once

#include "core/formats/chrome/track_packer.h"

#include <vector>

namespace smscope {

/// Puts one warp's slices on tracks, where a viewer needs them to nest. Those that do share track 0. One that
/// crosses another's end, as a phase that spans iterations may, goes to a track beside it.
class WarpTracks {
public:
    /// Tracks come into use in order. Slices should come by start, the outer before the inner.
    size_t place(TimeRange time);

private:
    Ticks last_start_ = INT64_MIN;
    std::vector<Ticks> open_ends_; ///< Of the slices of track 0 that hold `last_start_`, outermost first.
    TrackPacker crossing_;
};

} // namespace smscope
