#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/device/catalogue.h"
#include "core/formats/decimal.h"
#include "core/formats/imported.h"
#include "core/formats/input.h"
#include "core/scenario/knobs.h"
#include "core/scenario/resolve_launch.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

std::optional<std::string> given_knob(const OpenOptions& options, std::string_view plain) {
    for (const auto& [key, text] : options.knobs) {
        if (is_named(key, plain)) {
            return text;
        }
    }
    return {};
}

bool has_launch_knobs(const OpenOptions& options) {
    return std::ranges::any_of(options.knobs, [](const auto& knob) {
        return !is_named(knob.first, "device") && !is_named(knob.first, "smcount");
    });
}

/// The user's scenario, or one launch that claims nothing, with the device and the knobs applied.
Scenario wanted_scenario(const OpenOptions& options) {
    Scenario scenario;
    if (options.scenario) {
        scenario = *options.scenario;
        scenario.device = scenario.device.empty() ? default_device : scenario.device;
    } else {
        scenario.launches.emplace_back();
    }
    const size_t target =
        options.scenario && !options.launch.empty() ? find_launch(scenario, options.launch) : 0;
    for (const auto& [key, text] : options.knobs) {
        set_knob(scenario, target, key, text);
    }
    scenario.device = options.device.value_or(scenario.device);
    if (options.sm_count) {
        set_knob(scenario, 0, "sm_count", std::to_string(*options.sm_count));
    }
    return scenario;
}

struct SmsSeen {
    int distinct = 0;
    int highest = -1;
};

std::vector<SmsSeen> sms_seen(const Trace& trace) {
    std::vector<SmsSeen> seen(trace.devices.size());
    std::vector<std::vector<bool>> used(trace.devices.size());
    for (const LaunchTrace& launch : trace.launches) {
        const auto device = static_cast<size_t>(launch.device);
        for (const Block& block : launch.blocks) {
            if (block.sm > seen[device].highest) {
                seen[device].highest = block.sm;
                used[device].resize(size_t{block.sm} + 1);
            }
            seen[device].distinct += used[device][block.sm] ? 0 : 1;
            used[device][block.sm] = true;
        }
    }
    return seen;
}

void replace_device(Device& device, Device wanted, bool keep_rows) {
    // A thread trace covers a few of the CUs, and only those are its rows.
    if (keep_rows) {
        wanted = with_sm_count(std::move(wanted), device.sm_count);
        wanted.name += " (the traced part)";
        wanted.gpcs = device.gpcs;
        wanted.sm_labels = device.sm_labels;
    }
    wanted.gpu_index = device.gpu_index;
    wanted.clock_mhz = device.clock_mhz > 0 ? device.clock_mhz : wanted.clock_mhz;
    device = std::move(wanted);
}

void supply_devices(Imported& file, const Scenario& wanted) {
    Trace& trace = file.trace;
    const std::vector<SmsSeen> seen = sms_seen(trace);
    for (size_t i = 0; i < trace.devices.size(); ++i) {
        Device& device = trace.devices[i];
        const Words words = words_for(device.arch);
        if (device.arch.known() && device.sm_count > 0) {
            if (!wanted.device.empty() && find_device(wanted.device).arch.name != device.arch.name) {
                add_once(trace.notes, {NoteCode::device_not_used, {device.name, wanted.device}});
            }
        } else if (!wanted.device.empty()) {
            replace_device(device, device_of(wanted), records_are_warps(trace));
        } else if (wanted.sm_count && !records_are_warps(trace)) {
            device.sm_count = *wanted.sm_count;
        } else if (device.sm_count == 0 && seen[i].distinct > 0) {
            device.sm_count = seen[i].highest + 1;
            add_once(trace.notes, {NoteCode::sm_count_from_ids, {std::string(words.sm), device.sm_count}});
        } else if (file.format == Imported::Format::examiner) {
            device.sm_count = std::max(device.sm_count, seen[i].highest + 1);
            add_once(trace.notes, {NoteCode::sm_count_from_threads, {device.sm_count}});
        }
        if (!device.arch.known()) {
            const char* example = device.arch.vendor == Vendor::amd ? "mi300x" : "h100";
            add_once(trace.notes, {NoteCode::architecture_unknown, {example}});
        }
        if (seen[i].distinct > device.sm_count) {
            fail(ErrorKind::bad_input, Remedy{Remedy::Action::check_device},
                 "{} has blocks on {} {}s, but {} has {}.", file.origin, seen[i].distinct, words.sm,
                 device.name, device.sm_count);
        }
    }
}

/// What the file says stands; `wanted` only fills its gaps.
void supply_shape(LaunchTrace& launch, const Launch& wanted, bool knows_block) {
    if (!launch.grid) {
        launch.grid = wanted.grid;
    }
    if (launch.cluster.count() == 1) {
        launch.cluster = wanted.cluster;
    }
    if (!launch.shape) {
        if (knows_block) {
            launch.shape = wanted.block;
        } else {
            launch.notes.push_back({NoteCode::knobs_need_block_size});
        }
        return;
    }
    BlockShape& shape = *launch.shape;
    for (int BlockShape::* const field :
         {&BlockShape::regs, &BlockShape::barriers, &BlockShape::sgprs, &BlockShape::agprs}) {
        shape.*field = shape.*field > 0 ? shape.*field : wanted.block.*field;
    }
    for (const auto field : {&BlockShape::carveout, &BlockShape::smem_config, &BlockShape::wave}) {
        shape.*field = shape.*field ? shape.*field : wanted.block.*field;
    }
    if ((knows_block && shape.threads != wanted.block.threads) ||
        (wanted.block.regs > 0 && shape.regs != wanted.block.regs) ||
        (wanted.block.smem_bytes > 0 && shape.smem_bytes != wanted.block.smem_bytes)) {
        launch.notes.push_back({NoteCode::knobs_differ_from_file});
    }
}

/// Launch `index` of the scenario as it ran. A grid that nobody stated stays unknown.
Launch resolved_for_file(const Scenario& scenario, size_t index, const Device& device) {
    const Launch& written = scenario.launches[index];
    if (!device.arch.known()) {
        return written;
    }
    Launch resolved = resolve_launch(scenario, index, device);
    if (is_spin(written) && !written.grid && !written.expressions.contains("grid")) {
        resolved.grid.reset();
    }
    return resolved;
}

/// For each launch of the trace, the scenario's launch of the same name, or else the next one left over.
std::vector<std::optional<size_t>> match_launches(const Trace& trace, const Scenario& scenario) {
    std::vector<std::optional<size_t>> matches(trace.launches.size());
    std::vector<bool> taken(scenario.launches.size());
    for (size_t i = 0; i < matches.size(); ++i) {
        for (size_t j = 0; j < taken.size() && !(matches[i] && !taken[*matches[i]]); ++j) {
            if (scenario.launches[j].name == trace.launches[i].name) {
                matches[i] = j;
            }
        }
        if (matches[i]) {
            taken[*matches[i]] = true;
        }
    }
    size_t next = 0;
    for (auto& match : matches) {
        while (next < taken.size() && taken[next]) {
            ++next;
        }
        if (!match && next < taken.size()) {
            match = next++;
        }
    }
    return matches;
}

void supply_from_scenario(Trace& trace, Scenario scenario) {
    const auto matches = match_launches(trace, scenario);
    const Ticks zero = time_of(trace).start;
    std::vector<size_t> order(scenario.launches.size(), matches.size());
    for (size_t i = 0; i < matches.size(); ++i) {
        LaunchTrace& launch = trace.launches[i];
        if (!matches[i]) {
            continue;
        }
        order[*matches[i]] = i;
        const Launch wanted =
            resolved_for_file(scenario, *matches[i], trace.devices[static_cast<size_t>(launch.device)]);
        if (!launch.shape) {
            launch.stream = wanted.stream;
            launch.priority = wanted.priority;
        }
        if (!launch.issued && trace.unit == TimeUnit::nanoseconds) {
            const double after_first =
                wanted.at_us - std::ranges::min(scenario.launches, {}, &Launch::at_us).at_us;
            launch.issued = std::min<Ticks>(zero + std::llround(after_first * 1000), launch.time.start);
        }
        supply_shape(launch, wanted, true);
        if (!launch.grid && launch.detail == BlockDetail::complete) {
            launch.grid = Dim3{static_cast<std::uint32_t>(launch.blocks.size())};
            scenario.launches[*matches[i]].grid = launch.grid;
        }
    }
    if (order.size() != matches.size() || std::ranges::count(order, matches.size()) > 0) {
        trace.notes.push_back({NoteCode::scenario_mismatched, {std::ssize(order), std::ssize(matches)}});
        return;
    }
    std::vector<LaunchTrace> ordered;
    ordered.reserve(order.size());
    for (const size_t index : order) {
        ordered.push_back(std::move(trace.launches[index]));
    }
    trace.launches = std::move(ordered);
    trace.scenario = std::move(scenario);
}

void supply_from_knobs(Trace& trace, Scenario scenario, const OpenOptions& options) {
    size_t target = 0;
    if (!options.launch.empty()) {
        Scenario names;
        for (const LaunchTrace& launch : trace.launches) {
            names.launches.emplace_back().name = launch.name;
        }
        target = find_launch(names, options.launch);
    }
    const std::string name = trace.launches[target].name;
    const Device& device = trace.devices[static_cast<size_t>(trace.launches[target].device)];
    scenario.launches.front().name = name;

    // Only a user who names a workload or its block time is saying what the kernel was.
    if (given_knob(options, "workload") || given_knob(options, "durationus")) {
        if (trace.launches.size() == 1 && device.arch.known() && !scenario.device.empty()) {
            supply_from_scenario(trace, std::move(scenario));
            return;
        }
        scenario.launches.front() = resolved_for_file(scenario, 0, device);
    }
    const bool knows_block = given_knob(options, "block") || given_knob(options, "workload");
    for (LaunchTrace& launch : trace.launches) {
        if (launch.name == name) {
            supply_shape(launch, scenario.launches.front(), knows_block);
        }
    }
}

/// Holds each launch's blocks against its grid, and settles whether missing ones can be estimated.
void check_grids(Imported& file) {
    for (LaunchTrace& launch : file.trace.launches) {
        if (launch.blocks.empty()) {
            const bool has_shape = launch.grid && launch.shape;
            launch.detail = has_shape ? BlockDetail::on_demand : BlockDetail::unrecorded;
            launch.source =
                has_shape && launch.source == Source::measured ? Source::estimated : launch.source;
            continue;
        }
        if (!launch.grid || records_are_warps(file.trace)) {
            continue;
        }
        const std::int64_t grid = launch.grid->count();
        const std::uint32_t last = std::ranges::max(launch.blocks, {}, &Block::index).index;
        if (last >= grid) {
            fail(ErrorKind::bad_input, "{}: launch {} has block {}, but its grid has {}. Check the grid.",
                 file.origin, excerpt(launch.name), last, format_count(grid, "block"));
        }
        launch.dropped_blocks = grid - std::ssize(launch.blocks);
        if (launch.dropped_blocks > 0) {
            launch.notes.push_back({NoteCode::blocks_missing, {std::ssize(launch.blocks), grid}});
        }
    }
}

void convert_cycles(Trace& trace, double clock_mhz) {
    if (!(clock_mhz >= 1 && clock_mhz < 1e6)) {
        fail(ErrorKind::usage, "The clock is {} MHz, but must be from 1 to 1,000,000.", clock_mhz);
    }
    const Ticks zero = time_of(trace).start;
    const auto convert = [&](Ticks& time) {
        constexpr auto most = static_cast<double>(max_imported_number);
        time = std::llround(std::clamp(static_cast<double>(time - zero) * 1000 / clock_mhz, -most, most));
    };
    for (LaunchTrace& launch : trace.launches) {
        launch.issued.reset();
        convert(launch.time.start);
        convert(launch.time.end);
        for (Block& block : launch.blocks) {
            convert(block.start);
            convert(block.end);
        }
    }
    for (Span& span : trace.spans) {
        convert(span.time.start);
        convert(span.time.end);
    }
    for (Device& device : trace.devices) {
        device.clock_mhz = clock_mhz;
    }
    trace.unit = TimeUnit::nanoseconds;
    trace.notes.push_back({NoteCode::cycles_converted, {clock_mhz}});
}

} // namespace

void supply_missing(Imported& file, const OpenOptions& options) {
    Trace& trace = file.trace;
    if (trace.unit == TimeUnit::cycles && options.clock_mhz) {
        convert_cycles(trace, *options.clock_mhz);
    }
    const bool has_shapes = options.scenario || has_launch_knobs(options);
    const Scenario wanted = wanted_scenario(options);
    if (file.format == Imported::Format::smtrace && !has_shapes && wanted.device.empty() &&
        !wanted.sm_count) {
        return;
    }
    supply_devices(file, wanted);
    if (trace.scenario || trace.launches.empty()) {
        if (has_shapes) {
            trace.notes.push_back({NoteCode::knobs_not_used});
        }
        return;
    }
    if (options.scenario) {
        supply_from_scenario(trace, wanted);
    } else if (has_shapes) {
        supply_from_knobs(trace, wanted, options);
    }
    if (file.format != Imported::Format::smtrace) {
        check_grids(file);
        note_doubtful_shapes(trace, has_shapes);
    }
}

} // namespace smscope
