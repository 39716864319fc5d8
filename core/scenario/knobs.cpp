#include "core/scenario/knobs.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/scenario/launch_keys.h"
#include "core/scenario/resolve_launch.h"

#include <algorithm>
#include <cctype>

namespace smscope {
namespace {

using Kind = Knob::Kind;

std::string capitalized(std::string_view word) {
    std::string text(word);
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text;
}

/// Collects the knobs of one launch, filling in each one's value.
class KnobList {
public:
    explicit KnobList(Launch shown) : shown_(std::move(shown)) {}

    void add(Knob knob) {
        const Json value = find_launch_key(knob.key)->get(shown_);
        if (value.is_array()) {
            knob.text = to_string(value.get<Dim3>());
            knob.value = static_cast<double>(value.get<Dim3>().count());
        } else if (value.is_number()) {
            knob.value = value.get<double>();
            knob.text = fmt::format("{}", *knob.value);
        } else if (!value.is_null()) {
            knob.text = text_of(value);
            knob.value = value.is_boolean() ? std::optional<double>(value.get<bool>() ? 1 : 0) : std::nullopt;
        }
        if (knob.key == "regs" && knob.value == 0) {
            knob.text.clear();
            knob.value.reset();
        }
        knobs.push_back(std::move(knob));
    }

    std::vector<Knob> knobs;

private:
    Launch shown_;
};

void add_workload_knobs(KnobList& list, const BuiltInSpec& workload, const Launch& resolved) {
    if (!workload.variants.empty()) {
        list.add({.key = "variant",
                  .label = "Variant",
                  .kind = Kind::choice,
                  .choices = workload.variants,
                  .help = workload.summary});
    }
    if (resolved.tile) {
        list.add({.key = "tile",
                  .label = "Tile",
                  .unit = "elements",
                  .min = 32,
                  .max = 10000,
                  .step = 32,
                  .logarithmic = true,
                  .help = "Elements staged through shared memory at a time."});
    }
    if (workload.default_size > 0) {
        list.add({.key = "size",
                  .label = "Problem size",
                  .unit = workload.size_unit,
                  .min = 32,
                  .max = static_cast<double>(workload.max_size),
                  .step = 32,
                  .logarithmic = true,
                  .advanced = true,
                  .help = "Stays the same when the block size changes, so that times compare."});
    }
}

void add_amd_knobs(KnobList& list, const Architecture& arch) {
    if (!arch.sgpr_steps.empty()) {
        list.add({.key = "sgprs",
                  .label = "SGPRs",
                  .max = double(arch.max_sgprs),
                  .help = "Scalar registers per wavefront; 0 sets no limit."});
    }
    if (arch.agprs != Architecture::Agprs::none) {
        list.add({.key = "agprs",
                  .label = "AGPRs",
                  .max = max_agprs,
                  .help = "Accumulation registers per work-item."});
    }
    if (arch.has_wgp) {
        list.add({.key = "wave", .label = "Wave size", .kind = Kind::choice, .choices = {"32", "64"}});
        list.add({.key = "cu_mode",
                  .label = "CU mode",
                  .kind = Kind::flag,
                  .max = 1,
                  .help = "Keeps each work-group inside one CU of a WGP."});
    }
}

void add_advanced_knobs(KnobList& list, const Architecture& arch, bool spin, bool simulated) {
    const size_t first = list.knobs.size();
    if (arch.smem_configs.size() > 1) {
        list.add({.key = "carveout",
                  .label = "Carveout",
                  .unit = "%",
                  .max = 100,
                  .optional = true,
                  .help = "The preferred share of the L1 cache to use as shared memory. The driver takes it "
                          "as a hint."});
    }
    if (arch.max_cluster > 1) {
        list.add({.key = "cluster",
                  .label = "Cluster",
                  .unit = "blocks",
                  .min = 1,
                  .max = double(arch.max_cluster),
                  .help = "Blocks that start together, on SMs of one group. It must divide the grid."});
    }
    if (arch.barriers > 0 && (spin || simulated)) {
        list.add({.key = "barriers",
                  .label = "Barriers",
                  .max = max_barriers_per_block,
                  .help = "Named barriers per block."});
    }
    list.add({.key = "stream", .label = "Stream", .max = 15, .help = "A stream runs its launches in order."});
    list.add({.key = "priority",
              .label = "Priority",
              .min = -5,
              .max = 0,
              .help = "Lower runs first, as in CUDA."});
    list.add({.key = "at_us",
              .label = "Delay",
              .unit = "µs",
              .kind = Kind::microseconds,
              .max = 2000,
              .help = "When the host issues the launch."});
    if (spin) {
        list.add({.key = "early_exit",
                  .label = "Early exit",
                  .kind = Kind::flag,
                  .max = 1,
                  .help = "All warps but the first leave at once."});
    }
    std::for_each(list.knobs.begin() + static_cast<std::ptrdiff_t>(first), list.knobs.end(),
                  [](Knob& knob) { knob.advanced = true; });
}

Knob knob_of(const CustomKnob& custom) {
    Knob knob{.key = custom.name,
              .label = custom.name,
              .kind = Kind::choice,
              .text = fmt::format("{}", custom.value),
              .value = custom.value};
    knob.min = custom.values.empty() ? custom.value : custom.values.front();
    knob.max = custom.values.empty() ? custom.value : custom.values.back();
    for (const double stop : custom.values) {
        knob.choices.push_back(fmt::format("{}", stop));
    }
    return knob;
}

} // namespace

std::vector<Knob> knobs_of(const Scenario& scenario, size_t launch, const Device& device, bool simulated) {
    const Launch& written = scenario.launches.at(launch);
    const Architecture& arch = device.arch;
    const Words words = words_for(arch);
    const bool file = is_kernel_file(written);
    const bool spin = is_spin(written);

    Launch shown = written;
    try {
        shown = resolve_launch(scenario, launch, device);
    } catch (const Error&) {
        // The knobs are how the user mends a launch that does not resolve, so they show it as written.
        shown.grid = written.grid.value_or(Dim3{});
    }
    if (!written.expressions.contains("block")) {
        shown.block.threads = written.block.threads;
    }
    if (arch.has_wgp && !shown.block.wave) {
        shown.block.wave = arch.warp_size;
    }

    KnobList list(shown);
    std::ranges::transform(scenario.knobs, std::back_inserter(list.knobs), knob_of);
    if (const BuiltInSpec* spec = built_in_of(written)) {
        add_workload_knobs(list, *spec, shown);
    }
    if (!written.expressions.contains("block")) {
        list.add({.key = "block",
                  .label = capitalized(words.block) + " size",
                  .unit = fmt::format("{}s", words.thread),
                  .min = double(arch.warp_size),
                  .max = double(arch.max_threads_per_block),
                  .step = double(arch.warp_size)});
    }
    list.add(
        {.key = "smem",
         .label = capitalized(words.smem),
         .unit = "B",
         .kind = Kind::bytes,
         .max = double(arch.max_smem_per_block),
         .step = double(arch.smem_unit),
         .help = "Per block, static plus dynamic. It only pads: it never goes below what the kernel needs."});
    const int least_regs = arch.vendor == Vendor::nvidia && !simulated ? least_register_cap : 1;
    list.add({.key = "regs",
              .label = fmt::format("{} per {}", capitalized(words.registers), words.thread),
              .min = double(least_regs),
              .max = double(arch.max_registers_per_thread),
              .optional = file,
              .help = spin || simulated ? "The count that the kernel runs with."
                                        : "A cap, probe included. The compiler may use fewer, or spill."});
    if (arch.vendor == Vendor::amd) {
        add_amd_knobs(list, arch);
    }
    if (takes_grid(written) && !written.expressions.contains("grid")) {
        list.add({.key = "grid",
                  .label = "Grid",
                  .unit = fmt::format("{}s", words.block),
                  .min = 1,
                  .max = 1e6,
                  .logarithmic = true});
    }
    if (spin || simulated) {
        const char* assumed =
            spin ? "" : "The simulator cannot know this kernel's speed, and takes it from here.";
        list.add({.key = "duration_us",
                  .label = capitalized(words.block) + " time",
                  .unit = "µs",
                  .kind = Kind::microseconds,
                  .max = 2000,
                  .logarithmic = true,
                  .help = assumed});
        list.add({.key = "jitter_us",
                  .label = "Jitter",
                  .unit = "µs",
                  .kind = Kind::microseconds,
                  .max = 2000,
                  .logarithmic = true,
                  .help = "Each block lasts up to this much longer, by a fixed hash of its index."});
    }
    add_advanced_knobs(list, arch, spin, simulated);
    return std::move(list.knobs);
}

} // namespace smscope
