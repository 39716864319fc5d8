#include "core/trace/trace.h"

#include "core/base/units.h"
#include "core/trace/change_times.h"
#include "core/trace/covering.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace smscope {

std::string_view to_string(Source source) {
    constexpr std::array names{"measured", "simulated", "estimated", "unknown"};
    return names.at(static_cast<size_t>(source));
}

std::string_view to_string(Recorder recorder) {
    constexpr std::array names{"none", "probe", "twin", "hooks", "cupti"};
    return names.at(static_cast<size_t>(recorder));
}

Source source_of(const Trace& trace) {
    const Source first = trace.launches.empty() ? Source::unknown : trace.launches.front().source;
    const bool alike = std::ranges::all_of(trace.launches,
                                           [&](const LaunchTrace& launch) { return launch.source == first; });
    return alike ? first : Source::estimated;
}

TimeRange time_of(const Trace& trace) {
    TimeRange time = trace.launches.empty() ? TimeRange{} : trace.launches.front().time;
    for (const LaunchTrace& launch : trace.launches) {
        time = covering(time, launch.time);
    }
    return time;
}

TimeRange time_of(std::span<const Block> blocks) {
    TimeRange time{blocks.front().start, blocks.front().end};
    for (const Block& block : blocks) {
        time = covering(time, {block.start, block.end});
    }
    return time;
}

std::int64_t stored_block_count(const Trace& trace) {
    std::int64_t count = 0;
    for (const LaunchTrace& launch : trace.launches) {
        count += std::ssize(launch.blocks);
    }
    return count;
}

const SharedText& full_name_of(const LaunchTrace& launch) {
    return launch.tags.full_name.empty() ? launch.name : launch.tags.full_name;
}

CopyRoute route_of(const Span& copy) {
    return copy.route == CopyRoute{} ? route_in_name(copy.name) : copy.route;
}

bool records_are_warps(const Trace& trace) {
    if (trace.launches.empty() || trace.launches.front().blocks.empty()) {
        return false;
    }
    return trace.launches.front().blocks.front().simd.has_value();
}

Words words_of(const Trace& trace, int device) {
    Words words = trace.devices.empty() ? words_for({}) : words_for(trace.devices.at(device).arch);
    if (records_are_warps(trace)) {
        // The word of AMD's own profiler.
        words.block = words.warp = "wave";
    }
    return words;
}

void shift_launch(LaunchTrace& launch, Ticks ticks) {
    change_running_times(launch, [ticks](Ticks time) { return time + ticks; });
}

void normalize_times(Trace& trace) {
    for (LaunchTrace& launch : trace.launches) {
        if (!launch.blocks.empty()) {
            launch.time = time_of(launch.blocks);
        }
        if (!launch.inside->empty()) {
            launch.inside.edit().sort();
        }
    }
    const Ticks origin = time_of(trace).start;
    if (origin != 0) {
        change_times(trace, [origin](Ticks time) { return time - origin; });
    }
}

std::string format_ticks(double ticks, TimeUnit unit) {
    return unit == TimeUnit::cycles ? format_count(std::llround(ticks), "cycle") : format_ns(ticks);
}

} // namespace smscope
