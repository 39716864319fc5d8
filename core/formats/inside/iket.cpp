#include "core/formats/inside/iket.h"

#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/formats/blocks/block_table.h"
#include "core/formats/import/supply_shapes.h"
#include "core/formats/input/json_reader.h"
#include "core/formats/input/json_text.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/numbers.h"
#include "core/trace/kernel_name.h"
#include "core/trace/turns.h"

#include <algorithm>
#include <map>

// IKET has written two layouts. The older gives each event its name and its warp's location in place. The
// newer gives indices into "stringTable" and "locationTable", which stand after the launches, so the file is
// read twice. Launches of CUDA graphs are apart, in "graphLaunches". Times are %globaltimer's nanoseconds.

namespace smscope {
namespace {

struct IketLocation {
    Dim3 block;
    std::int64_t sm = 0;
    std::uint16_t warp = 0;
};

/// A warp's life, a range or a marker.
struct IketEvent {
    std::optional<IketLocation> location;
    std::optional<Ticks> start;
    std::optional<Ticks> end;
    std::string_view name;
    std::int64_t number = WarpRange::no_number;
};

template <typename T>
const T& iket_table_entry(const std::vector<T>& table, std::string_view table_name, JsonValue& index) {
    const auto at = static_cast<size_t>(index.whole_number("the index", 0, UINT32_MAX));
    if (at >= table.size()) {
        index.fail_here(
            fmt::format("there is no entry {} in {}, which has {}.", at, table_name, table.size()));
    }
    return table[at];
}

/// Reads gridDimX and its like. `prefix` is a plain_name().
void read_iket_extent(std::string_view key, JsonValue& value, const std::string& prefix,
                      std::optional<Dim3>& shape) {
    for (const auto& [axis, extent] :
         {std::pair('x', &Dim3::x), std::pair('y', &Dim3::y), std::pair('z', &Dim3::z)}) {
        if (is_named(key, prefix + axis)) {
            shape = shape.value_or(Dim3{});
            (*shape).*extent = static_cast<std::uint32_t>(value.whole_number(key, 1, INT32_MAX));
        }
    }
}

/// IKET can be told to keep the ranges of one cluster only.
void note_blocks_with_ranges(LaunchTrace& launch) {
    std::int64_t with_ranges = 0;
    for_each_run(launch.inside->ranges, &WarpRange::block, [&](auto /*ranges*/) { ++with_ranges; });
    if (with_ranges > 0 && with_ranges < std::ssize(launch.blocks)) {
        launch.notes.push_back({NoteCode::ranges_in_some_blocks, {with_ranges, std::ssize(launch.blocks)}});
    }
}

class IketReader {
public:
    explicit IketReader(InputFile& file)
        : json_(*file.json()), progress_(file.progress()), table_(file.origin()) {}

    Imported read() {
        json_.root().each_member([&](std::string_view key, JsonValue& value) {
            if (is_named(key, "stringtable")) {
                value.each_element([&](JsonValue& name) { names_.emplace_back(name.text()); });
            } else if (is_named(key, "locationtable")) {
                value.each_element([&](JsonValue& object) { locations_.push_back(read_location(object)); });
            }
        });
        const auto read_launches = [&](JsonValue& list) {
            list.each_element([&](JsonValue& object) { read_launch(object); });
        };
        json_.root().each_member([&](std::string_view key, JsonValue& value) {
            if (is_named(key, "launches")) {
                read_launches(value);
            } else if (is_named(key, "graphlaunches") && value.is_object()) {
                value.each_member([&](std::string_view /*graph*/, JsonValue& list) { read_launches(list); });
            }
        });
        return finish();
    }

private:
    IketLocation read_location(JsonValue& object) {
        std::optional<Dim3> block;
        std::optional<std::int64_t> sm;
        std::optional<std::int64_t> warp;
        std::optional<std::int64_t> gpc;
        object.each_member([&](std::string_view key, JsonValue& value) {
            if (is_named(key, "ctaid")) {
                block = parse_extents(value.text(), 0);
            } else if (is_named(key, "smid")) {
                sm = value.whole_number(key, 0, max_sm_count - 1);
            } else if (is_named(key, "warpid")) {
                warp = value.whole_number(key, 0, WarpRange::whole_block - 1);
            } else if (is_named(key, "gpcid")) {
                gpc = value.whole_number(key, 0, max_sm_count - 1);
            }
        });
        if (!block || !sm || !warp) {
            object.fail_here("a warp's location needs smId, warpId, and ctaId as [x, y, z].");
        }
        if (gpc) {
            gpc_of_sm_.try_emplace(static_cast<int>(*sm), static_cast<int>(*gpc));
        }
        return {*block, *sm, static_cast<std::uint16_t>(*warp)};
    }

    /// A range lists where it began and where it ended, which is one warp.
    void keep_first_location(JsonValue& value, IketEvent& event) {
        if (value.is_array()) {
            value.each_element([&](JsonValue& element) { keep_first_location(element, event); });
        } else if (!event.location) {
            event.location = value.is_object() ? read_location(value)
                                               : iket_table_entry(locations_, "locationTable", value);
        }
    }

    void read_event_member(std::string_view key, JsonValue& value, IketEvent& event) {
        const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
            return std::ranges::any_of(names, [&](std::string_view name) { return is_named(key, name); });
        };
        if (is_named(key, "startts")) {
            event.start = value.number(key);
        } else if (is_named(key, "endts")) {
            event.end = value.number(key);
        } else if (is_one_of({"locidx", "warplocidxs", "location", "warplocation", "warplocs"})) {
            keep_first_location(value, event);
        } else if (is_named(key, "timestamp")) {
            event.start = event.end = value.number(key);
        } else if (is_one_of({"rangenameidx", "markernameidx"})) {
            event.name = iket_table_entry(names_, "stringTable", value);
        } else if (is_one_of({"rangename", "markername"})) {
            event.name = value.text();
        } else if (is_named(key, "payloadval")) {
            event.number = range_number_in(value.text());
        } else if (is_named(key, "internalevents")) {
            value.each_element([&](JsonValue& begin_or_end) { keep_first_payload(begin_or_end, event); });
        }
    }

    static void keep_first_payload(JsonValue& object, IketEvent& event) {
        object.each_member([&](std::string_view key, JsonValue& value) {
            if (is_named(key, "payloadval") && event.number == WarpRange::no_number) {
                event.number = range_number_in(value.text());
            }
        });
    }

    void read_events(JsonValue& list, size_t launch, std::optional<RangeLabel::Kind> kind) {
        list.each_element([&](JsonValue& object) {
            if (events_++ % 16384 == 0) {
                progress_.step(json_.fraction_at(object.place()), "Reading warps");
            }
            IketEvent event;
            object.each_member(
                [&](std::string_view key, JsonValue& value) { read_event_member(key, value, event); });
            if (!event.location || !event.start || !event.end) {
                object.fail_here(
                    "this event needs its warp's location, and startTs and endTs or a timestamp.");
            }
            table_.add_inner(launch,
                             {.line = json_.line_of(object.place()),
                              .sm = event.location->sm,
                              .time = {*event.start, *event.end},
                              .position = event.location->block},
                             {kind, event.location->warp, event.name, event.number});
        });
    }

    void read_launch(JsonValue& object) {
        const size_t handle = table_.launch_of(static_cast<std::int64_t>(table_.launch_count()), "");
        std::string_view kernel;
        std::optional<Dim3> grid;
        std::optional<Dim3> threads;
        object.each_member([&](std::string_view key, JsonValue& value) {
            if (is_named(key, "warplifetimes")) {
                read_events(value, handle, std::nullopt);
            } else if (is_named(key, "ranges") || is_named(key, "markers")) {
                read_events(value, handle, RangeLabel::Kind::phase);
            } else if (is_named(key, "kernelname")) {
                kernel = value.text();
            } else {
                read_iket_extent(key, value, "griddim", grid);
                read_iket_extent(key, value, "blockdim", threads);
            }
        });
        LaunchTrace& launch = table_.launch(handle);
        const std::string declaration = demangled_name(kernel);
        launch.name = texts_.shared(short_kernel_name(declaration));
        if (launch.name != declaration) {
            launch.tags.full_name = texts_.shared(declaration);
        }
        launch.grid = grid;
        if (threads) {
            launch.shape = BlockShape{.threads = *threads};
        }
    }

    Imported finish() {
        Imported file = table_.finish(TimeUnit::nanoseconds);
        // A file is one process's, and IKET does not align the times of two.
        file.run.clear();
        Trace& trace = file.trace;
        const auto empty = static_cast<std::int64_t>(
            std::erase_if(trace.launches, [](const LaunchTrace& launch) { return launch.blocks.empty(); }));
        if (trace.launches.empty()) {
            fail(ErrorKind::bad_input,
                 "{} is an IKET trace with no warp in it. Name a range in the kernel, or have IKET trace "
                 "warps.",
                 file.origin);
        }
        if (empty > 0) {
            trace.notes.push_back({NoteCode::launches_without_blocks, {empty}});
        }
        std::ranges::stable_sort(trace.launches, {}, [](const LaunchTrace& one) { return one.time.start; });
        std::ranges::for_each(trace.launches, note_blocks_with_ranges);

        std::map<int, std::vector<int>> gpcs;
        for (const auto& [sm, gpc] : gpc_of_sm_) {
            gpcs[gpc].push_back(sm);
        }
        for (auto& [gpc, sms] : gpcs) {
            trace.devices.front().gpcs.push_back(std::move(sms));
        }
        return file;
    }

    JsonReader& json_;
    const Progress& progress_;
    BlockTable table_;
    TextPool texts_;
    std::vector<std::string> names_; ///< Copies, since reading the file again reuses the reader's strings.
    std::vector<IketLocation> locations_;
    std::map<int, int> gpc_of_sm_;
    size_t events_ = 0;
};

} // namespace

bool starts_like_iket(std::string_view text) {
    return mentions_key(text, "graphLaunches") || mentions_key(text, "warpLifetimes") ||
           (mentions_key(text, "gridId") && mentions_key(text, "kernelName"));
}

bool is_iket_trace(InputFile& file) {
    JsonReader* json = file.json();
    return json != nullptr && json->has_top_member("launches") &&
           (json->has_top_member("locationtable") || starts_like_iket(json->start_of_text(sniffed_bytes)));
}

Imported read_iket_trace(InputFile& file, const OpenOptions& options) {
    Imported imported = IketReader(file).read();
    // With a device and no knobs, occupancy would rest on the block size alone.
    if (options.device && !gives_shapes(options)) {
        imported.trace.notes.push_back({NoteCode::registers_not_given});
    }
    return imported;
}

} // namespace smscope
