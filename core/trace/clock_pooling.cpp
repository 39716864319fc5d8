#include "core/trace/clock_pooling.h"

#include "core/trace/clock_stretches.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

// An SM's "lead" is how many cycles its counter is ahead of the one that the common curve describes. Readings
// can be pooled only once the leads are known, and the leads follow from the curve. So the two are found in
// turns, starting from the curve of the SM that has the most readings.

namespace smscope {
namespace {

/// A reading was taken between its timer value and the next, which bounds the lead from both sides.
std::int64_t lead_over(const ClockCurve& curve, ClockPairs pairs, std::int64_t timer_step_ns) {
    std::int64_t least = INT64_MIN;
    std::int64_t most = INT64_MAX;
    for (const ClockPair& pair : pairs) {
        least = std::max(least, pair.clock - curve.clock_at(pair.ns + timer_step_ns));
        most = std::min(most, pair.clock - curve.clock_at(pair.ns));
    }
    return std::midpoint(least, most);
}

/// Every SM's readings, as the counter of `curve` would have given them.
std::vector<ClockPair> pooled_readings(const std::vector<std::vector<ClockPair>>& pairs_by_sm,
                                       const ClockCurve& curve, std::int64_t timer_step_ns) {
    std::vector<ClockPair> pooled;
    for (const auto& pairs : pairs_by_sm) {
        const std::int64_t lead = lead_over(curve, pairs, timer_step_ns);
        for (const ClockPair& pair : pairs) {
            pooled.push_back({pair.clock - lead, pair.ns});
        }
    }
    std::ranges::sort(pooled, {}, &ClockPair::clock);
    return pooled;
}

struct PooledFit {
    ClockCurve curve;
    double slack_ns = 0; ///< What it had to allow beyond the timer's rounding.
};

/// A wrong lead shatters the fit into short stretches. This allows as little slack as keeps them few, and is
/// empty if no slack does.
std::optional<PooledFit> tightest_fit(ClockPairs pooled, std::int64_t timer_step_ns, size_t most_stretches) {
    const double half_step_ns = static_cast<double>(timer_step_ns) / 2;
    double slack_ns = reading_slack_ns;
    while (true) {
        const std::vector<ClockStretch> stretches = stretches_of(pooled, half_step_ns + slack_ns);
        if (stretches.size() <= most_stretches) {
            return PooledFit{curve_through(stretches, timer_step_ns), slack_ns};
        }
        if (slack_ns >= half_step_ns) {
            return {};
        }
        slack_ns *= 2;
    }
}

constexpr double most_pooled_slack_ns = 2 * reading_slack_ns;

bool explains_readings(const ClockCurve& curve, std::int64_t lead, ClockPairs pairs,
                       std::int64_t timer_step_ns) {
    const double half_step_ns = static_cast<double>(timer_step_ns) / 2;
    return std::ranges::all_of(pairs, [&](const ClockPair& pair) {
        const auto into_step_ns = static_cast<double>(curve.ns_at(pair.clock - lead) - pair.ns);
        return std::abs(into_step_ns - half_step_ns) <= half_step_ns + most_pooled_slack_ns;
    });
}

} // namespace

void refit_together(const std::vector<std::vector<ClockPair>>& pairs_by_sm, std::int64_t timer_step_ns,
                    size_t most_stretches, std::vector<ClockCurve>& curves) {
    constexpr size_t enough_readings_alone = 1024;
    const auto fullest =
        std::ranges::max_element(pairs_by_sm, {}, [](ClockPairs pairs) { return pairs.size(); });
    if (fullest == pairs_by_sm.end() || fullest->empty() || fullest->size() > enough_readings_alone) {
        return;
    }

    constexpr int rounds = 5;
    constexpr size_t changes_that_pooling_may_reveal = 2;
    PooledFit fit{curves[static_cast<size_t>(fullest - pairs_by_sm.begin())]};
    for (int round = 0; round < rounds; ++round) {
        const std::vector<ClockPair> pooled = pooled_readings(pairs_by_sm, fit.curve, timer_step_ns);
        const auto better =
            tightest_fit(pooled, timer_step_ns, most_stretches + changes_that_pooling_may_reveal);
        if (!better) {
            return;
        }
        fit = *better;
    }
    if (fit.slack_ns > most_pooled_slack_ns) {
        return;
    }

    for (size_t sm = 0; sm < pairs_by_sm.size(); ++sm) {
        const std::int64_t lead = lead_over(fit.curve, pairs_by_sm[sm], timer_step_ns);
        if (explains_readings(fit.curve, lead, pairs_by_sm[sm], timer_step_ns)) {
            curves[sm] = fit.curve.shifted_by(lead);
        }
    }
}

} // namespace smscope
