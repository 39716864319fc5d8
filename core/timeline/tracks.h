#pragma once

#include "core/trace/trace.h"

namespace smscope {

struct TrackItem {
    TimeRange time;
    std::uint32_t index = 0; ///< Into Trace::launches, or Trace::spans.
    bool is_launch = true;
};

/// One line of launches and copies (a stream), or of named ranges (a host thread). Its items are in order
/// and never overlap: what would overlap goes to a further track of greater depth.
struct Track {
    std::optional<int> device; ///< Empty for the host.
    int process = 0;
    std::int64_t id = 0;
    int depth = 0;
    std::vector<TrackItem> items;
    bool has_copies = false;
};

/// Streams by device and process, then the host's ranges.
std::vector<Track> tracks_of(const Trace& trace);

} // namespace smscope
