#include "core/formats/import/supply_shapes.h"

#include "core/base/note_codes.h"
#include "core/formats/input/names.h"
#include "core/scenario/knobs.h"
#include "core/scenario/resolve_launch.h"
#include "core/scenario/total_threads.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

bool gives_knob(const OpenOptions& options, std::string_view plain) {
    return std::ranges::any_of(options.knobs, [&](const auto& knob) { return is_named(knob.first, plain); });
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
    // A file with neither registers nor shared memory tells only the threads.
    if (shape.regs == 0 && shape.smem_bytes == 0) {
        shape.smem_bytes = wanted.block.smem_bytes;
    }
    for (int BlockShape::* const field :
         {&BlockShape::regs, &BlockShape::barriers, &BlockShape::sgprs, &BlockShape::agprs}) {
        if (shape.*field <= 0) {
            shape.*field = wanted.block.*field;
        }
    }
    for (const auto field : {&BlockShape::carveout, &BlockShape::smem_config, &BlockShape::wave}) {
        if (!(shape.*field)) {
            shape.*field = wanted.block.*field;
        }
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
    if (is_spin(written) && !states_grid(written)) {
        resolved.grid.reset();
    }
    return resolved;
}

/// For each launch of the trace, the scenario's next launch of the same name, or else the next one left over.
/// The last of a name also serves for any further repeats.
std::vector<std::optional<size_t>> match_launches(const Trace& trace, const Scenario& scenario) {
    std::unordered_map<std::string_view, std::vector<size_t>> namesakes; // The next one is at the back.
    for (size_t index = scenario.launches.size(); index-- > 0;) {
        namesakes[scenario.launches[index].name].push_back(index);
    }
    std::vector<std::optional<size_t>> matches(trace.launches.size());
    std::vector<bool> taken(scenario.launches.size());
    for (LaunchIndex index = 0; index < matches.size(); ++index) {
        if (const auto found = namesakes.find(trace.launches[index].name); found != namesakes.end()) {
            std::vector<size_t>& left = found->second;
            matches[index] = left.back();
            taken[left.back()] = true;
            if (left.size() > 1) {
                left.pop_back();
            }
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
    const auto first_issued = std::ranges::min_element(scenario.launches, {}, &Launch::at_us);
    // For each launch of the scenario, that of the trace; past the end while it has none.
    std::vector<LaunchIndex> order(scenario.launches.size(), matches.size());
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
            const double after_first_us = wanted.at_us - first_issued->at_us;
            launch.issued = std::min<Ticks>(zero + std::llround(after_first_us * 1000), launch.time.start);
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
    for (const LaunchIndex index : order) {
        ordered.push_back(std::move(trace.launches[index]));
    }
    trace.launches = std::move(ordered);
    trace.scenario = std::move(scenario);
}

/// Knobs describe one launch, and with it all of the same name.
void supply_from_knobs(Trace& trace, Scenario scenario, const OpenOptions& options) {
    LaunchIndex target = 0;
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
    if (gives_knob(options, "workload") || gives_knob(options, "durationus")) {
        if (trace.launches.size() == 1 && device.arch.known() && !scenario.device.empty()) {
            supply_from_scenario(trace, std::move(scenario));
            return;
        }
        scenario.launches.front() = resolved_for_file(scenario, 0, device);
    }
    const bool knows_block = gives_knob(options, "block") || gives_knob(options, "workload");
    for (LaunchTrace& launch : trace.launches) {
        if (launch.name == name) {
            supply_shape(launch, scenario.launches.front(), knows_block);
        }
    }
}

} // namespace

bool gives_shapes(const OpenOptions& options) {
    return options.scenario || std::ranges::any_of(options.knobs, [](const auto& knob) {
               return !is_named(knob.first, "device") && !is_named(knob.first, "smcount");
           });
}

Scenario wanted_scenario(const OpenOptions& options) {
    Scenario scenario;
    if (options.scenario) {
        scenario = *options.scenario;
        if (scenario.device.empty()) {
            scenario.device = default_device;
        }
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

void supply_shapes(Trace& trace, const Scenario& wanted, const OpenOptions& options) {
    if (options.scenario) {
        supply_from_scenario(trace, wanted);
    } else if (gives_shapes(options)) {
        supply_from_knobs(trace, wanted, options);
    }
}

} // namespace smscope
