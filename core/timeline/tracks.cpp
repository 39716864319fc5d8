#include "core/timeline/tracks.h"

#include <algorithm>
#include <climits>
#include <tuple>

namespace smscope {

std::vector<Track> tracks_of(const Trace& trace) {
    constexpr int host = INT_MAX;
    // Deeper than this nothing could be shown, and a search for a free track would be quadratic.
    constexpr size_t max_depth = 64;

    std::map<std::tuple<int, int, std::int64_t>, std::vector<TrackItem>> groups;
    for (std::uint32_t i = 0; i < trace.launches.size(); ++i) {
        const LaunchTrace& launch = trace.launches[i];
        groups[{launch.device, launch.process, launch.stream}].push_back({launch.time, i, true});
    }
    for (std::uint32_t i = 0; i < trace.spans.size(); ++i) {
        const Span& span = trace.spans[i];
        const int device = span.kind == Span::Kind::copy ? span.device.value_or(0) : host;
        groups[{device, span.process, span.track}].push_back({span.time, i, false});
    }

    std::vector<Track> tracks;
    for (auto& [key, items] : groups) {
        const auto [device, process, id] = key;
        // Longer first, so that a range lies above those nested in it.
        std::ranges::stable_sort(items, [](const TrackItem& a, const TrackItem& b) {
            return std::tie(a.time.start, b.time.end) < std::tie(b.time.start, a.time.end);
        });
        const size_t first = tracks.size();
        for (const TrackItem& item : items) {
            size_t free = first;
            while (free < tracks.size() && tracks[free].items.back().time.end > item.time.start) {
                ++free;
            }
            if (free - first == max_depth) {
                continue;
            }
            if (free == tracks.size()) {
                tracks.push_back({device == host ? std::nullopt : std::optional(device),
                                  process,
                                  id,
                                  static_cast<int>(free - first),
                                  {}});
            }
            tracks[free].items.push_back(item);
            tracks[free].has_copies |= device != host && !item.is_launch;
        }
    }
    return tracks;
}

} // namespace smscope
