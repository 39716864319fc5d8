#include "core/analysis/residency_advice.h"
#include "core/base/units.h"
#include "core/trace/launch_stats.h"

#include <algorithm>
#include <cctype>

namespace smscope {
namespace {

/// The model's answer, if residency is what keeps some of the grid waiting.
std::optional<Occupancy> binding_occupancy(const Suspect& suspect) {
    const auto theory = theory_of(suspect.trace, suspect.launch);
    const std::int64_t blocks = suspect.launch.grid ? suspect.launch.grid->count() : suspect.use.blocks;
    const bool binds = theory && theory->blocks_per_sm > 0 && !records_are_warps(suspect.trace) &&
                       blocks > std::int64_t{theory->blocks_per_sm} * suspect.device.sm_count;
    return binds && !find_slow_starts(suspect) ? theory : std::nullopt;
}

std::string capitalised(std::string text) {
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
    return text;
}

} // namespace

std::vector<Gain> residency_gains(const Suspect& suspect) {
    const auto theory = binding_occupancy(suspect);
    if (!theory) {
        return {};
    }
    // The driver would choose the configuration afresh for the changed kernel.
    BlockShape shape = *suspect.launch.shape;
    shape.smem_config.reset();
    std::vector<Gain> gains = nearest_gains(suspect.device.arch, shape);
    std::erase_if(gains, [&](const Gain& gain) {
        return gain.knob == "block" || gain.blocks_per_sm <= theory->blocks_per_sm;
    });
    return gains;
}

std::optional<Gain> nearby_gain(const Suspect& suspect) {
    for (const Gain& gain : residency_gains(suspect)) {
        const BlockShape& shape = *suspect.launch.shape;
        const auto few_fewer = [&](int now) { return now - gain.value <= std::max(4, now / 10); };
        if ((gain.knob == "smem" && gain.value >= 0.85 * shape.smem_bytes) ||
            (gain.knob == "regs" && few_fewer(shape.regs)) ||
            (gain.knob == "sgprs" && few_fewer(shape.sgprs)) ||
            (gain.knob == "agprs" && few_fewer(shape.agprs))) {
            return gain;
        }
    }
    return {};
}

std::string smem_text(const Suspect& suspect, int bytes) {
    return suspect.launch.shape->smem_bytes % 1024 == 0 ? format_bytes(bytes) : format_count(bytes) + " B";
}

std::optional<Finding> find_low_occupancy(const Suspect& suspect) {
    const auto theory = binding_occupancy(suspect);
    if (!theory || theory->fraction() > 0.5) {
        return {};
    }
    const Resource limiter = theory->limiters().front();
    int next_limit = INT32_MAX;
    for (const Resource resource : all_resources) {
        next_limit = std::min(
            next_limit, resource == limiter ? INT32_MAX : theory->use(resource).limit.value_or(INT32_MAX));
    }
    if (limiter == Resource::warps || 2 * theory->blocks_per_sm > next_limit) {
        return {};
    }
    const Words& words = suspect.words;
    const std::string label = label_of(limiter, suspect.device.arch);
    Finding finding = suspect.finding(FindingKind::low_occupancy);
    finding.title = fmt::format("{} hold{} occupancy to {}", capitalised(label),
                                label.ends_with('s') ? "" : "s", format_percent(theory->fraction()));
    finding.text = fmt::format("Each {} holds {} ({} of {} {}s), where the other resources allow {}.",
                               words.sm, format_count(theory->blocks_per_sm, words.block),
                               theory->warps_per_sm(), theory->max_warps, words.warp, next_limit);
    if (limiter == Resource::blocks) {
        finding.text += fmt::format(" Larger {}s would use more of them.", words.block);
    } else if (const std::vector<Gain> gains = residency_gains(suspect);
               !gains.empty() && !nearby_gain(suspect)) {
        finding.text += " " + gains.back().text;
    }
    finding.text += " More occupancy hides latency, but is not always faster.";
    return finding;
}

std::optional<Finding> find_near_cliff(const Suspect& suspect) {
    const auto gain = nearby_gain(suspect);
    if (!gain) {
        return {};
    }
    const BlockShape& shape = *suspect.launch.shape;
    const int regs = gain->knob == "regs" ? shape.regs : gain->knob == "sgprs" ? shape.sgprs : shape.agprs;
    const bool is_smem = gain->knob == "smem";
    Finding finding = suspect.finding(FindingKind::near_cliff);
    finding.title =
        fmt::format("{} would fit another {}",
                    is_smem ? fmt::format("{} less {}", smem_text(suspect, shape.smem_bytes - gain->value),
                                          suspect.words.smem)
                            : format_count(regs - gain->value, "register") + " fewer",
                    suspect.words.block);
    const auto amount = [&](int value) {
        return is_smem ? smem_text(suspect, value) : format_count(value, "register");
    };
    finding.text = fmt::format(
        "Each {} holds {} at {}, and {} at {}. Whether that is faster must be measured.", suspect.words.sm,
        format_count(binding_occupancy(suspect)->blocks_per_sm, suspect.words.block),
        amount(is_smem ? shape.smem_bytes : regs), gain->blocks_per_sm, amount(gain->value));
    return finding;
}

} // namespace smscope
