#include "gpu/record/untouched_times.h"

#include "core/base/note_codes.h"

#include <algorithm>

namespace smscope {
namespace {

struct Bounds {
    std::optional<Ticks> start;
    std::optional<Ticks> end;
};

std::optional<Ticks> if_marked(std::int64_t marker_ns) {
    return marker_ns != 0 ? std::optional(marker_ns) : std::nullopt;
}

Bounds bounds_in_graph(std::span<const LaunchTrace> launches, size_t at, const spool::GraphPlace& place,
                       Bounds markers) {
    const auto measured_neighbour = [&](std::int32_t distance) -> const LaunchTrace* {
        const auto index = static_cast<std::int64_t>(at) + distance;
        const bool is_measured =
            index >= 0 && index < std::ssize(launches) && !launches[index].blocks.empty();
        return distance != spool::GraphPlace::not_logged && is_measured ? &launches[index] : nullptr;
    };
    Bounds bounds;
    if (place.previous == spool::GraphPlace::graph_edge) {
        bounds.start = markers.start;
    } else if (const LaunchTrace* previous = measured_neighbour(place.previous)) {
        bounds.start = previous->time.end;
    }
    if (place.next == spool::GraphPlace::graph_edge) {
        bounds.end = markers.end;
    } else if (const LaunchTrace* next = measured_neighbour(place.next)) {
        bounds.end = next->time.start;
    }
    return bounds;
}

} // namespace

void time_untouched_launches(const ProcessLog& log, const RecordedGpus& gpus,
                             std::span<LaunchTrace> launches) {
    std::map<std::int64_t, Ticks> stream_ends;
    for (size_t at = 0; at < launches.size(); ++at) {
        const spool::Launch& logged = log.launches[at];
        LaunchTrace& launch = launches[at];
        if (logged.records.depth != spool::Depth::none) {
            stream_ends[logged.stream.id] = launch.time.end;
            continue;
        }
        launch.recorder = Recorder::none;
        if (const auto reason = log.texts.find(logged.untouched_because); reason != log.texts.end()) {
            launch.notes.push_back({NoteCode::ran_untouched, {reason->second}});
        } else {
            launch.dropped_blocks = logged.grid.count();
        }

        Bounds bounds;
        if (const spool::Fetched* fetched = log.fetched_for(logged)) {
            bounds = {if_marked(fetched->start_marker_ns), if_marked(fetched->end_marker_ns)};
        }
        NoteCode caveat = NoteCode::time_is_a_bound;
        if (logged.in_graph) {
            bounds = bounds_in_graph(launches, at, logged.place, bounds);
        } else if (!bounds.start && bounds.end && launch.issued) {
            // A dependent launch has no marker before it, which would have held it back.
            const Ticks issued = *launch.issued - gpus.offset_to_host(launch.device, *bounds.end);
            bounds.start = std::max(issued, stream_ends[logged.stream.id]);
            caveat = NoteCode::start_is_a_guess;
        }
        if (bounds.start && bounds.end) {
            launch.time = {std::min(*bounds.start, *bounds.end - 1), *bounds.end};
            launch.detail = BlockDetail::on_demand;
            launch.notes.push_back({caveat});
        }
        stream_ends[logged.stream.id] = launch.time.end;
    }
}

} // namespace smscope
