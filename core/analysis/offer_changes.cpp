// Picks the change to offer with each finding, by running each candidate through the simulator.

#include "core/analysis/offers.h"
#include "core/run/replay.h"
#include "core/run/simulate/simulate.h"
#include "core/scenario/knob_keys.h"
#include "core/scenario/knobs.h"
#include "core/scenario/resolve_launch.h"

#include <algorithm>

namespace smscope {
namespace {

/// Predicts how much sooner a trace would end with other knobs.
class GainPredictor {
public:
    GainPredictor(const Trace& trace, const Progress& progress)
        : trace_(trace), progress_(progress), all_spin_(is_all_spin(*trace.scenario)) {}

    /// Fails if the change gives a launch that cannot run.
    std::optional<Ticks> gain_of(const Offer& offer) {
        Scenario changed = *trace_.scenario;
        for (const KnobChange& change : offer.change) {
            set_knob(changed, change.launch, change.key, change.value);
        }
        for (const KnobChange& change : offer.change) {
            check_launch_fits(resolve_launch(changed, change.launch, device()), device());
        }
        // A replay would keep the measured durations, and ignore a new one.
        const bool retimes = std::ranges::count(offer.change, knob_key::duration_us, &KnobChange::key) > 0;
        if (!offer.predictable || (retimes && !all_spin_) || !model_matches_trace()) {
            return {};
        }
        const auto after = run(changed);
        // Model against model, so that its bias cancels.
        return after ? std::optional(*baseline_ - time_of(*after).length()) : std::nullopt;
    }

private:
    [[nodiscard]] const Device& device() const { return trace_.devices.front(); }

    /// A model that does not reproduce the trace cannot speak for a change either.
    bool model_matches_trace() {
        constexpr double most_error = 0.10;
        if (!std::exchange(tried_baseline_, true)) {
            const auto before = run(*trace_.scenario);
            if (before && schedule_error(launch_times(*before), launch_times(trace_)) <= most_error) {
                baseline_ = time_of(*before).length();
            }
        }
        return baseline_.has_value();
    }

    std::optional<Trace> run(const Scenario& scenario) {
        std::int64_t blocks = 0;
        for (size_t index = 0; index < scenario.launches.size() && blocks <= block_budget_; ++index) {
            blocks += std::min(resolve_launch(scenario, index, device()).grid->count(), max_scenario_blocks) +
                      launch_cost_in_blocks;
        }
        if (blocks > block_budget_) {
            return {};
        }
        block_budget_ -= blocks;
        return all_spin_ ? simulate(scenario, device(), progress_.quiet())
                         : replay(trace_, scenario, device(), progress_.quiet());
    }

    static constexpr std::int64_t launch_cost_in_blocks = 50;

    const Trace& trace_;
    const Progress& progress_;
    bool all_spin_;
    bool tried_baseline_ = false;
    std::optional<Ticks> baseline_;
    /// Findings follow every turn of a knob, so their simulations must stay quick.
    std::int64_t block_budget_ = 1'000'000;
};

/// A change that cannot be worked out, or cannot run, is simply not offered.
template <typename Work>
bool succeeds(Work work) {
    try {
        work();
        return true;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::cancelled) {
            throw;
        }
        return false;
    }
}

void offer_best(Finding& finding, const ExaminedLaunch& examined, GainPredictor& predictor) {
    // A later candidate is a larger change, and must earn that.
    const Ticks margin = time_of(examined.trace).length() / 50;
    std::vector<Offer> candidates;
    succeeds([&] { candidates = candidate_offers(finding, examined); });
    for (Offer& candidate : candidates) {
        if (!succeeds([&] { candidate.predicted_gain = predictor.gain_of(candidate); })) {
            continue;
        }
        const std::optional<Ticks> gain = candidate.predicted_gain;
        const bool in_vain = gain && finding.lost && !finding.waited && *gain <= margin / 4;
        const bool is_better = !finding.offer || gain > finding.offer->predicted_gain.value_or(0) + margin;
        if (is_better && !in_vain) {
            finding.offer = std::move(candidate);
        }
    }
}

} // namespace

void offer_changes(const Trace& trace, const GpuUse& use, std::vector<Finding>& findings,
                   const Progress& progress) {
    if (!trace.scenario || trace.scenario->launches.size() != trace.launches.size() ||
        trace.devices.size() != 1 || !trace.devices.front().arch.known()) {
        return;
    }
    GainPredictor predictor(trace, progress);
    for (Finding& finding : findings) {
        offer_best(finding, ExaminedLaunch(trace, use, finding.launch.value()), predictor);
    }
}

} // namespace smscope
