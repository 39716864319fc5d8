#include "core/scenario/advice.h"

#include "core/base/math.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/occupancy/smem_config.h"

#include <fmt/core.h>

#include <algorithm>

namespace smscope {
namespace {

/// The rows that occupancy depends on, in the order that their gains are listed.
const std::vector<const KnobSpec*>& occupancy_specs() {
    static const std::vector<const KnobSpec*> sorted = [] {
        std::vector<const KnobSpec*> specs;
        for (const KnobSpec& spec : knob_table()) {
            if (spec.occupancy) {
                specs.push_back(&spec);
            }
        }
        std::ranges::stable_sort(specs, {}, [](const KnobSpec* spec) { return spec->occupancy->rank; });
        return specs;
    }();
    return sorted;
}

/// The values of a knob at which occupancy can change.
struct Steps {
    int min = 0;
    int max = 0;
    int size = 1;
};

/// Empty if the hardware does not have the knob.
std::optional<Steps> steps_of(const KnobSpec& spec, const Architecture& arch, const BlockShape& shape) {
    if (spec.on_device != nullptr && !spec.on_device(arch)) {
        return std::nullopt;
    }
    const Launch launch{.block = shape};
    const KnobScale scale = spec.scale({launch, arch});
    return Steps{static_cast<int>(scale.min), static_cast<int>(scale.max), static_cast<int>(scale.step)};
}

std::string gain_sentence(const KnobSpec& spec, const Architecture& arch, int value, int present,
                          int blocks) {
    const std::string noun = in_words_of(arch, spec.occupancy->noun);
    const std::string fit = format_count(blocks, words_for(arch).block) + (blocks == 1 ? " fits" : " fit");
    if (!spec.occupancy->takes) {
        return fmt::format("With {} of {}% or more, {}.", noun, value, fit);
    }
    const bool is_bytes = spec.field.kind == KnobKind::bytes;
    const std::string amount = is_bytes ? bytes_beside(value, present) : format_count(value);
    if (value == 0) {
        return fmt::format("At {} {}, {}.", amount, noun, fit);
    }
    return fmt::format("At {} {} or {}, {}.", amount, noun, is_bytes ? "less" : "fewer", fit);
}

/// Walks from the present value in the direction that helps, until more blocks fit.
std::optional<Gain> nearest_gain(const KnobSpec& spec, const Architecture& arch, BlockShape shape,
                                 int blocks_now) {
    const OccupancyAxis& axis = *spec.occupancy;
    const std::optional<Steps> steps = steps_of(spec, arch, shape);
    const int present = axis.get(shape);
    const bool less_helps = axis.takes.has_value();
    if (!steps || (less_helps && present <= steps->min)) {
        return std::nullopt;
    }
    const int first = less_helps ? round_down(std::min(present - 1, steps->max), steps->size) : present + 1;
    const int step = less_helps ? -steps->size : steps->size;
    for (int value = first; value >= steps->min && value <= steps->max; value += step) {
        axis.set(shape, value);
        if (const int blocks = occupancy(arch, shape).blocks_per_sm; blocks > blocks_now) {
            return Gain{.knob = std::string(spec.key),
                        .value = value,
                        .blocks_per_sm = blocks,
                        .text = gain_sentence(spec, arch, value, present, blocks)};
        }
    }
    return std::nullopt;
}

std::string broken_limit(const Architecture& arch, const BlockShape& shape, const Occupancy& fit,
                         Resource resource) {
    const Words words = words_for(arch);
    const ResourceUse& use = fit.use(resource);
    const auto over = [&](const std::string& asked, const std::string& most, std::string_view holder) {
        return fmt::format("{} is over the limit of {} per {} on {}.", asked, most, holder, arch.name);
    };
    switch (resource) {
    case Resource::registers:
        if (shape.regs > arch.max_registers_per_thread) {
            return over(fmt::format("{} {}", shape.regs, words.registers),
                        format_count(arch.max_registers_per_thread), words.thread);
        }
        return fmt::format(
            "{} at {} {} each take {} after rounding, more than one {} can be given of the {} in the {}.",
            format_count(shape.threads.count(), words.thread), shape.regs, words.registers,
            format_count(use.granted), words.block, format_count(use.pool), words.sm);
    case Resource::scalar_registers:
        return over(fmt::format("{} SGPRs", shape.sgprs), format_count(arch.max_sgprs), words.warp);
    case Resource::shared_memory:
        if (shape.smem_bytes > arch.max_smem_per_block) {
            return over(fmt::format("{} of {}", format_bytes(shape.smem_bytes), words.smem),
                        format_bytes(arch.max_smem_per_block), words.block);
        }
        return fmt::format("One {} takes {} of {}, but the {} is configured with {}.", words.block,
                           format_bytes(use.granted), words.smem, words.sm, format_bytes(use.pool));
    case Resource::barriers:
        return over(fmt::format("{} barriers", shape.barriers), format_count(arch.barriers), words.sm);
    default:
        return over(format_count(shape.threads.count(), words.thread),
                    format_count(arch.max_threads_per_block), words.block);
    }
}

} // namespace

std::string bytes_beside(int bytes, int other) {
    const bool units_differ = bytes > 0 && bytes % 1024 == 0 && other % 1024 != 0;
    return units_differ ? fmt::format("{} B ({})", format_count(bytes), format_bytes(bytes))
                        : format_bytes(bytes);
}

std::vector<Gain> nearest_gains(const Architecture& arch, const BlockShape& shape) {
    const int blocks_now = occupancy(arch, shape).blocks_per_sm;
    std::vector<Gain> gains;
    for (const KnobSpec* spec : occupancy_specs()) {
        if (auto gain = nearest_gain(*spec, arch, shape, blocks_now)) {
            gains.push_back(std::move(*gain));
        }
    }
    return gains;
}

std::string why_it_does_not_fit(const Architecture& arch, const BlockShape& shape) {
    const Occupancy fit = occupancy(arch, shape);
    if (fit.blocks_per_sm > 0) {
        return {};
    }
    std::vector<std::string> sentences;
    for (const Resource resource : fit.limiters()) {
        sentences.push_back(broken_limit(arch, shape, fit, resource));
    }
    for (const Gain& gain : nearest_gains(arch, shape)) {
        sentences.push_back(gain.text);
    }
    return join(sentences, " ");
}

const KnobSpec& knob_that_limits(const Occupancy& fit) {
    const std::vector<Resource> limiters = fit.limiters();
    if (fit.fraction() < 1 && !limiters.empty()) {
        for (const KnobSpec* spec : occupancy_specs()) {
            if (spec->occupancy->takes == limiters.back()) {
                return *spec;
            }
        }
    }
    return *find_knob(knob_key::block);
}

std::vector<CurvePoint> occupancy_curve(const Architecture& arch, const BlockShape& shape,
                                        std::string_view knob) {
    const KnobSpec* spec = find_knob(knob);
    const auto steps = spec != nullptr && spec->occupancy ? steps_of(*spec, arch, shape) : std::nullopt;
    if (!steps) {
        return {};
    }
    std::vector<CurvePoint> curve;
    BlockShape varied = shape;
    for (int value = steps->min; value <= steps->max; value += steps->size) {
        spec->occupancy->set(varied, value);
        const Occupancy fit = predicted_occupancy(arch, varied);
        CurvePoint point{.value = value, .blocks_per_sm = fit.blocks_per_sm, .occupancy = fit.fraction()};
        const bool is_step = !curve.empty() && (curve.back().blocks_per_sm != point.blocks_per_sm ||
                                                curve.back().occupancy != point.occupancy);
        if (is_step && spec->field.kind == KnobKind::bytes) {
            // Bytes round up, so the step comes one byte after the last size that still fitted.
            point.value = value - steps->size + 1;
        }
        const bool is_last = value + steps->size > steps->max;
        if (curve.empty() || is_step || is_last) {
            curve.push_back(point);
        }
    }
    return curve;
}

} // namespace smscope
