#include "core/formats/inside/proton.h"

#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/formats/blocks/block_table.h"
#include "core/formats/chrome/chrome_event.h"
#include "core/formats/import/convert_cycles.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/numbers.h"
#include "core/trace/change_times.h"

#include <algorithm>
#include <cmath>
#include <map>

// Proton says where a slice ran only in the names of its tracks: the process is "KERNEL Core3 CTA17", where a
// core is an SM, and the thread is "warp 2 (line 0)". Launches follow one another with nothing to mark them,
// but each is written SM by SM, and each block warp by warp. A block's first scope is placed by
// %globaltimer, and the rest of it by counting cycles at a frequency that Proton only pretends to know.
// Older versions add a remark in brackets to the process, and the oldest has no %globaltimer: it begins every
// block of a launch at once, and puts a fixed "Kernel Gap" between launches.

namespace smscope {
namespace {

constexpr double pretended_proton_mhz = 1000;

struct ProtonBlock {
    std::string_view kernel;
    std::int64_t sm = 0;
    std::uint32_t index = 0;
};

std::optional<ProtonBlock> parse_proton_process(std::string_view name) {
    constexpr std::string_view before_sm = " Core";
    constexpr std::string_view before_index = " CTA";
    const size_t core = name.rfind(before_sm);
    const size_t cta = name.find(before_index, core);
    if (cta == std::string_view::npos) {
        return {};
    }
    const auto sm = whole_number_in(name.substr(0, cta).substr(core + before_sm.size()), 0, INT32_MAX);
    const std::string_view rest = name.substr(cta + before_index.size());
    const auto index = whole_number_in(rest.substr(0, rest.find(" [")), 0, UINT32_MAX);
    if (!sm || !index) {
        return {};
    }
    return ProtonBlock{name.substr(0, core), *sm, static_cast<std::uint32_t>(*index)};
}

std::optional<std::int64_t> parse_proton_thread(std::string_view name) {
    const std::vector<std::string_view> words = split(name, ' ');
    if (words.size() < 2 || words[0] != "warp") {
        return {};
    }
    return whole_number_in(words[1], 0, WarpRange::whole_block - 1);
}

struct ProtonSlice {
    ProtonBlock block;
    std::uint16_t warp = 0;
    std::string_view scope;
    std::string_view stamp; ///< The same for all of a block's slices, and seldom for two runs of it.
    TimeRange time;
    size_t line = 0;
};

/// How many of `slices` belong to the launch of the first. It ends when the kernel changes or a block runs
/// again.
size_t proton_launch_size(std::span<const ProtonSlice> slices) {
    std::map<std::uint32_t, const ProtonSlice*> first_of_block{{slices[0].block.index, slices.data()}};
    Ticks latest_end = slices[0].time.end;
    size_t sms_restart = 0;
    for (size_t at = 1; at < slices.size(); ++at) {
        const ProtonSlice& slice = slices[at];
        const ProtonSlice& before = slices[at - 1];
        if (slice.block.kernel != before.block.kernel) {
            return at;
        }
        if (slice.block.sm < before.block.sm) {
            sms_restart = at;
        }
        const ProtonSlice& first = *first_of_block.try_emplace(slice.block.index, &slice).first->second;
        const bool begins_again = &first != &slice && slice.time.start >= latest_end &&
                                  (slice.block.index != before.block.index || slice.warp < before.warp);
        if (begins_again || slice.block.sm != first.block.sm || slice.stamp != first.stamp) {
            // A launch with a larger grid may open with blocks that the one before did not have.
            const auto distance_to = [&](const ProtonSlice& other) {
                return std::abs(slices[sms_restart].time.start - other.time.start);
            };
            const bool began_earlier =
                sms_restart > 0 && distance_to(slice) < distance_to(slices[sms_restart - 1]);
            return began_earlier ? sms_restart : at;
        }
        latest_end = std::max(latest_end, slice.time.end);
    }
    return slices.size();
}

void add_proton_launches(BlockTable& table, std::span<const ProtonSlice> slices) {
    for (std::int64_t index = 0; !slices.empty(); ++index) {
        const size_t launch = table.launch_of(index, slices.front().block.kernel);
        const size_t size = proton_launch_size(slices);
        for (const ProtonSlice& slice : slices.first(size)) {
            const BlockTable::Row row{.line = slice.line,
                                      .sm = slice.block.sm,
                                      .time = slice.time,
                                      .position = Dim3{slice.block.index, 0, 0}};
            table.add_inner(launch, row, {RangeLabel::Kind::phase, slice.warp, slice.scope});
        }
        slices = slices.subspan(size);
    }
}

/// Multiplies each time's distance from its block's start by `factor`. Blocks are sorted by index.
void rescale_within_blocks(LaunchTrace& launch, double factor) {
    const auto rescale = [&](auto& timed, std::uint32_t block) {
        const Ticks start = std::ranges::lower_bound(launch.blocks, block, {}, &Block::index)->start;
        change_start_and_end(timed, [&](Ticks time) {
            const double offset = static_cast<double>(time - start) * factor;
            return std::min<Ticks>(start + std::llround(std::min(offset, double{max_ticks})),
                                   max_imported_number);
        });
    };
    for (Warp& warp : launch.inside.edit().warps) {
        rescale(warp, warp.block);
    }
    for (WarpRange& range : launch.inside.edit().ranges) {
        rescale(range, range.block);
    }
    for (Block& block : launch.blocks) {
        rescale(block, block.index);
    }
    launch.time = time_of(launch.blocks);
}

void call_estimated(Trace& trace, NoteCode why) {
    for (LaunchTrace& launch : trace.launches) {
        launch.source = Source::estimated;
    }
    trace.notes.push_back({why});
}

void replace_pretended_clock(Trace& trace, std::optional<double> clock_mhz) {
    if (!clock_mhz) {
        call_estimated(trace, NoteCode::cycles_drawn_as_ns);
        return;
    }
    check_clock_mhz(*clock_mhz);
    for (LaunchTrace& launch : trace.launches) {
        rescale_within_blocks(launch, pretended_proton_mhz / *clock_mhz);
    }
    trace.devices.front().clock_mhz = *clock_mhz;
    trace.notes.push_back({NoteCode::cycles_converted, {*clock_mhz}});
}

class ProtonReader {
public:
    explicit ProtonReader(InputFile& file) : json_(*file.json()), progress_(file.progress()), event_(json_) {}

    Imported read(const OpenOptions& options) {
        json_.root().each_member([&](std::string_view key, JsonValue& value) {
            if (is_named(key, "traceevents")) {
                value.each_element([&](JsonValue& object) { read_event(object); });
            }
        });
        if (slices_.empty()) {
            fail(ErrorKind::bad_input, "{} looks like a Proton trace, but has no slice of a warp.",
                 json_.origin());
        }
        BlockTable table(json_.origin());
        add_proton_launches(table, slices_);
        Imported file = table.finish(has_only_cycles_ ? TimeUnit::cycles : TimeUnit::nanoseconds);
        if (has_only_cycles_) {
            call_estimated(file.trace, NoteCode::block_starts_not_recorded);
        } else if (clock_is_pretended_) {
            replace_pretended_clock(file.trace, options.clock_mhz);
        }
        if (left_out_ > 0) {
            file.trace.notes.push_back({NoteCode::events_left_out, {left_out_}});
        }
        return file;
    }

private:
    void read_event(JsonValue& object) {
        if (events_++ % 16384 == 0) {
            progress_.step(json_.fraction_at(object.place()), "Reading scopes");
        }
        event_.read(object);
        const auto block = parse_proton_process(event_.pid);
        const auto warp = parse_proton_thread(event_.tid);
        if (event_.phase != "X" || !block || !warp) {
            left_out_ += event_.phase == "M" ? 0 : 1;
            return;
        }
        const auto mhz = parse_number(event_.text({"frequencymhz"}));
        clock_is_pretended_ =
            clock_is_pretended_ || mhz.value_or(pretended_proton_mhz) == pretended_proton_mhz;
        has_only_cycles_ = has_only_cycles_ || !event_.text({"kernelgap"}).empty();

        slices_.push_back({.block = *block,
                           .warp = static_cast<std::uint16_t>(*warp),
                           .scope = event_.name,
                           .stamp = event_.text({"finalizationtimens"}),
                           .time = event_.time(),
                           .line = event_.line()});
    }

    JsonReader& json_;
    const Progress& progress_;
    ChromeEvent event_;
    std::vector<ProtonSlice> slices_;
    bool clock_is_pretended_ = false;
    bool has_only_cycles_ = false;
    size_t events_ = 0;
    std::int64_t left_out_ = 0;
};

} // namespace

bool is_proton_trace(InputFile& file) {
    JsonReader* json = file.json();
    if (json == nullptr || !json->has_top_member("traceevents")) {
        return false;
    }
    // The text around the first " CTA", up to the quotes, is a process's name if this is Proton's.
    const std::string_view start = json->start_of_text(sniffed_bytes);
    const size_t cta = start.find(" CTA");
    if (cta == std::string_view::npos) {
        return false;
    }
    const std::string_view to_quote = start.substr(0, start.find('"', cta));
    return parse_proton_process(to_quote.substr(to_quote.rfind('"') + 1)) &&
           start.find("\"warp ") != std::string_view::npos;
}

Imported read_proton_trace(InputFile& file, const OpenOptions& options) {
    return ProtonReader(file).read(options);
}

} // namespace smscope
