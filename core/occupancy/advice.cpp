#include "core/occupancy/advice.h"

#include "core/base/math.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/occupancy/smem_config.h"

#include <fmt/core.h>

#include <algorithm>

namespace smscope {
namespace {

/// A knob that occupancy depends on, with the values at which the answer can change.
struct OccupancyKnob {
    std::string_view key;
    int value;
    int min;
    int max;
    int step;
    void (*set)(BlockShape&, int);
    std::string noun; ///< Follows the value in a sentence.
};

std::vector<OccupancyKnob> occupancy_knobs(const Architecture& arch, const BlockShape& shape) {
    const Words words = words_for(arch);
    const int warp = arch.has_wgp ? shape.wave.value_or(arch.warp_size) : arch.warp_size;
    const int threads = static_cast<int>(std::min<std::int64_t>(shape.threads.count(), INT32_MAX));
    std::vector<OccupancyKnob> knobs{
        {"smem", shape.smem_bytes, 0, arch.max_smem_per_block, arch.smem_unit,
         [](BlockShape& block, int value) { block.smem_bytes = value; }, fmt::format("of {}", words.smem)},
        {"regs", shape.regs, 1, arch.max_registers_per_thread, 1,
         [](BlockShape& block, int value) { block.regs = value; }, std::string(words.registers)},
        {"block", threads, warp, arch.max_threads_per_block, warp,
         [](BlockShape& block, int value) { block.threads = {static_cast<std::uint32_t>(value)}; },
         fmt::format("{}s", words.thread)}};
    if (arch.max_sgprs > 0) {
        knobs.push_back({"sgprs", shape.sgprs, 0, arch.max_sgprs, 1,
                         [](BlockShape& block, int value) { block.sgprs = value; }, "SGPRs"});
    }
    if (arch.agprs != Architecture::Agprs::none) {
        knobs.push_back({"agprs", shape.agprs, 0, max_agprs, 1,
                         [](BlockShape& block, int value) { block.agprs = value; }, "AGPRs"});
    }
    if (arch.barriers > 0) {
        knobs.push_back({"barriers", shape.barriers, 0, max_barriers_per_block, 1,
                         [](BlockShape& block, int value) { block.barriers = value; }, "barriers"});
    }
    if (arch.smem_configs.size() > 1) {
        knobs.push_back({"carveout", shape.carveout.value_or(100), 0, 100, 1,
                         [](BlockShape& block, int value) {
                             block.carveout = value;
                             block.smem_config.reset();
                         },
                         "percent"});
    }
    return knobs;
}

std::string amount_of(const OccupancyKnob& knob, int value) {
    return fmt::format("{} {}", knob.key == "smem" ? format_bytes(value) : format_count(value), knob.noun);
}

std::optional<Gain> nearest_gain(const Architecture& arch, BlockShape shape, const OccupancyKnob& knob,
                                 int blocks_now) {
    const bool more_is_better = knob.key == "carveout";
    const int step = more_is_better ? knob.step : -knob.step;
    if (!more_is_better && knob.value <= knob.min) {
        return std::nullopt;
    }
    const int first =
        more_is_better ? knob.value + 1 : round_down(std::min(knob.value - 1, knob.max), knob.step);
    for (int value = first; value >= knob.min && value <= knob.max; value += step) {
        knob.set(shape, value);
        if (const int blocks = occupancy(arch, shape).blocks_per_sm; blocks > blocks_now) {
            const std::string fit =
                fmt::format("{} fit{}", format_count(blocks, words_for(arch).block), blocks == 1 ? "s" : "");
            return Gain{std::string(knob.key), value, blocks,
                        more_is_better ? fmt::format("With a carveout of {}% or more, {}.", value, fit)
                        : value == 0   ? fmt::format("At {}, {}.", amount_of(knob, value), fit)
                                       : fmt::format("At {} or {}, {}.", amount_of(knob, value),
                                                   knob.key == "smem" ? "less" : "fewer", fit)};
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

std::vector<Gain> nearest_gains(const Architecture& arch, const BlockShape& shape) {
    const int blocks_now = occupancy(arch, shape).blocks_per_sm;
    std::vector<Gain> gains;
    for (const OccupancyKnob& knob : occupancy_knobs(arch, shape)) {
        if (knob.key == "carveout" && (!shape.carveout || shape.smem_config)) {
            continue;
        }
        if (auto gain = nearest_gain(arch, shape, knob, blocks_now)) {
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

std::vector<CurvePoint> occupancy_curve(const Architecture& arch, const BlockShape& shape,
                                        std::string_view knob) {
    const auto knobs = occupancy_knobs(arch, shape);
    const auto found = std::ranges::find(knobs, knob, &OccupancyKnob::key);
    std::vector<CurvePoint> curve;
    if (found == knobs.end()) {
        return curve;
    }
    BlockShape varied = shape;
    for (int value = found->min; value <= found->max; value += found->step) {
        found->set(varied, value);
        const Occupancy fit = predicted_occupancy(arch, varied);
        const bool changed = curve.empty() || curve.back().blocks_per_sm != fit.blocks_per_sm ||
                             curve.back().occupancy != fit.fraction();
        if (changed || value + found->step > found->max) {
            // Bytes round up, so the step comes one byte after the last size that still fitted.
            const bool one_byte_over = changed && !curve.empty() && knob == "smem";
            curve.push_back(
                {one_byte_over ? value - found->step + 1 : value, fit.blocks_per_sm, fit.fraction()});
        }
    }
    return curve;
}

} // namespace smscope
