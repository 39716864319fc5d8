#include "core/trace/trace.h"

#include "core/base/units.h"

#include <algorithm>
#include <cmath>

namespace smscope {

std::string_view to_string(Source source) {
    return source == Source::measured ? "measured" : source == Source::simulated ? "simulated" : "estimated";
}

Source source_of(const Trace& trace) {
    const Source first = trace.launches.empty() ? Source::measured : trace.launches.front().source;
    const bool alike = std::ranges::all_of(trace.launches,
                                           [&](const LaunchTrace& launch) { return launch.source == first; });
    return alike ? first : Source::estimated;
}

TimeRange time_of(const Trace& trace) {
    TimeRange time = trace.launches.empty() ? TimeRange{} : trace.launches.front().time;
    for (const LaunchTrace& launch : trace.launches) {
        time = {std::min(time.start, launch.time.start), std::max(time.end, launch.time.end)};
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

void normalize_times(Trace& trace) {
    for (LaunchTrace& launch : trace.launches) {
        if (!launch.blocks.empty()) {
            launch.time = {INT64_MAX, INT64_MIN};
        }
        for (const Block& block : launch.blocks) {
            launch.time = {std::min(launch.time.start, block.start), std::max(launch.time.end, block.end)};
        }
    }
    const Ticks origin = time_of(trace).start;
    if (origin == 0) {
        return;
    }
    const auto shift = [origin](auto& range) {
        range.start -= origin;
        range.end -= origin;
    };
    for (LaunchTrace& launch : trace.launches) {
        shift(launch.time);
        std::ranges::for_each(launch.blocks, shift);
        std::ranges::for_each(launch.waits, shift, &Wait::time);
        if (launch.issued) {
            *launch.issued -= origin;
        }
    }
    std::ranges::for_each(trace.spans, shift, &Span::time);
}

std::string format_ticks(double ticks, TimeUnit unit) {
    return unit == TimeUnit::cycles ? format_count(std::llround(ticks), "cycle") : format_ns(ticks);
}

} // namespace smscope
