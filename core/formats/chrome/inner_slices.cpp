#include "core/formats/chrome/inner_slices.h"

#include "core/base/note_codes.h"
#include "core/trace/change_times.h"

#include <set>

namespace smscope {
namespace {

constexpr std::string_view own_category_prefix = "smscope.";

/// "warp" or "Warp 3" names the warp itself, not something that it does.
bool names_a_warp(std::string_view name) {
    return is_named(name.substr(0, name.find_last_not_of("0123456789") + 1), "warp");
}

InnerTexts inner_texts_of(const ChromeEvent& event, std::string_view warp) {
    if (has_inner_category(event)) {
        return {.kind = event.category.substr(own_category_prefix.size()),
                .warp = warp,
                .name = event.text({"unnamed"}).empty() ? event.name : "",
                .number = event.text({"number"})};
    }
    const std::string_view number = event.text({"number", "tile", "payload"});
    return {.kind = names_a_warp(event.name) ? "warp" : "phase",
            .warp = warp,
            .name = event.name,
            .number = range_number_in(number) == WarpRange::no_number ? "" : number};
}

bool all_times_are_timer_steps(const Trace& trace) {
    // Hopper's timer steps by 32 ns, and older ones by multiples of that.
    constexpr Ticks step = 32 * 1000;
    // So many different lengths are never all whole steps by chance, or in a file made by hand.
    constexpr size_t convincing_lengths = 8;
    const Ticks zero = time_of(trace).start;
    std::set<Ticks> lengths;
    const auto is_on_steps = [&](const auto& timed) {
        if (lengths.size() < convincing_lengths) {
            lengths.insert(timed.end - timed.start);
        }
        return (timed.start - zero) % step == 0 && (timed.end - zero) % step == 0;
    };
    const bool all = std::ranges::all_of(trace.launches, [&](const LaunchTrace& launch) {
        return !launch.inside->empty() && std::ranges::all_of(launch.inside->warps, is_on_steps) &&
               std::ranges::all_of(launch.inside->ranges, is_on_steps);
    });
    return all && lengths.size() == convincing_lengths;
}

} // namespace

bool has_inner_category(const ChromeEvent& event) {
    return event.category.starts_with(own_category_prefix) &&
           is_inner_kind_word(event.category.substr(own_category_prefix.size()));
}

std::optional<InnerPart> inner_part_of(const ChromeEvent& event) {
    const std::string_view warp = event.text({"warp", "warpid", "warpidx"});
    if (warp.empty() && !has_inner_category(event)) {
        return {};
    }
    try {
        return parse_inner_part(inner_texts_of(event, warp));
    } catch (const Error& error) {
        event.fail_here(error.what());
    }
}

void correct_nanoseconds_taken_for_microseconds(Trace& trace) {
    if (all_times_are_timer_steps(trace)) {
        change_times(trace, [](Ticks time) { return time / 1000; });
        trace.notes.push_back({NoteCode::times_read_as_ns});
    }
}

} // namespace smscope
