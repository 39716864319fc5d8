#include "core/trace/clock_alignment.h"

#include "core/trace/clock_pooling.h"
#include "core/trace/clock_stretches.h"

#include <algorithm>

// A GPU has two clocks. An SM's cycle counter is exact, but has its own zero, and changes rate with the load.
// The timer is shared by all SMs, but moves in steps of 32 ns to 1 µs. Given readings of both, we want the
// counter's precision on the timer's axis.
//
// While the rate holds, a straight line passes within half a step of every reading, since the timer only
// rounds. That is a hard bound, which pins the line far more closely than least squares would. So:
//  1. Each SM's readings are cut into stretches, each as long as one such line exists (clock_stretches.h).
//  2. A stretch that is too short to tell its rate borrows that of the other SMs at the time.
//  3. The lines are joined into one rising curve for the SM (clock_curve.h).
//  4. With a coarse timer, the SMs' readings are pooled and fitted once more (clock_pooling.h).

namespace smscope {
namespace {

constexpr std::int64_t fine_timer_step_ns = 64;

/// Whether the stretch lasts long enough to tell its own rate, and to lend it to others.
bool tells_its_rate(const ClockStretch& stretch, double tolerance_ns) {
    return stretch.length_ns() >= 8 * tolerance_ns;
}

/// A fine timer needs far fewer readings than a large grid gives, and sorting them is the main cost.
void thin_out(std::vector<ClockPair>& pairs) {
    constexpr std::int64_t least_kept = 256;
    constexpr std::int64_t ns_per_reading = 4000;
    if (std::ssize(pairs) < 2 * least_kept) {
        return;
    }
    const auto [first, last] = std::ranges::minmax(pairs, {}, &ClockPair::clock);
    const std::int64_t wanted = std::max(least_kept, (last.ns - first.ns) / ns_per_reading);
    // An odd stride takes starts and ends alike from a list in which they alternate.
    const size_t stride = static_cast<size_t>(std::ssize(pairs) / wanted) | 1U;
    size_t kept = 0;
    for (size_t i = 0; i < pairs.size(); i += stride) {
        pairs[kept++] = pairs[i];
    }
    pairs.resize(kept);
    pairs.insert(pairs.end(), {first, last});
}

/// The rates that long stretches show, on any SM. SMs change their clock together, so these hold for all.
class KnownRates {
public:
    KnownRates(const std::vector<std::vector<ClockStretch>>& stretches_by_sm, double tolerance_ns) {
        for (const auto& stretches : stretches_by_sm) {
            for (const ClockStretch& stretch : stretches) {
                if (tells_its_rate(stretch, tolerance_ns)) {
                    rates_.push_back({stretch.pairs.front().ns, stretch.pairs.back().ns, stretch.line.slope});
                }
            }
        }
        // Each look-up reads them all, so only the longest stay.
        constexpr size_t most_kept = 1024;
        std::ranges::sort(rates_, std::greater{},
                          [](const Rate& rate) { return rate.end_ns - rate.start_ns; });
        rates_.resize(std::min(rates_.size(), most_kept));
        std::ranges::sort(rates_, {}, &Rate::ns_per_cycle);
    }

    /// The median of the rates between these times, each weighted by how long it holds there; 0 if there is
    /// none.
    [[nodiscard]] double ns_per_cycle_during(std::int64_t start_ns, std::int64_t end_ns) const {
        const auto weight = [&](const Rate& rate) {
            const std::int64_t overlap_ns =
                std::min(end_ns, rate.end_ns) - std::max(start_ns, rate.start_ns) + 1;
            return static_cast<double>(std::max<std::int64_t>(0, overlap_ns));
        };
        double weight_to_median = 0;
        for (const Rate& rate : rates_) {
            weight_to_median += weight(rate) / 2;
        }
        for (const Rate& rate : rates_) {
            weight_to_median -= weight(rate);
            if (weight_to_median < 0) {
                return rate.ns_per_cycle;
            }
        }
        return 0;
    }

private:
    struct Rate {
        std::int64_t start_ns;
        std::int64_t end_ns;
        double ns_per_cycle;
    };
    std::vector<Rate> rates_;
};

/// Gives a stretch that is short, or has few readings, the known rate of its time, if its own readings allow
/// that. With no known rate it keeps its line.
void borrow_rate(ClockStretch& stretch, const KnownRates& known, double typical_ns_per_cycle,
                 double tolerance_ns) {
    constexpr size_t enough_readings = 64;
    if (stretch.pairs.size() >= enough_readings && tells_its_rate(stretch, tolerance_ns)) {
        return;
    }
    double ns_per_cycle = known.ns_per_cycle_during(stretch.pairs.front().ns, stretch.pairs.back().ns);
    if (ns_per_cycle == 0 && stretch.length_ns() < tolerance_ns) {
        // Within one step of the timer any rate fits, and the middle of them all would be absurd.
        constexpr double usual_ns_per_cycle = 0.6;
        ns_per_cycle = typical_ns_per_cycle > 0 ? typical_ns_per_cycle : usual_ns_per_cycle;
    }
    stretch.line = stretch.region.with_slope(ns_per_cycle, stretch.line);
}

} // namespace

ClockAlignment::ClockAlignment(std::vector<std::vector<ClockPair>> pairs_by_sm, std::int64_t timer_step_ns) {
    const bool timer_is_fine = timer_step_ns <= fine_timer_step_ns;
    const double tolerance_ns = static_cast<double>(timer_step_ns) / 2 + reading_slack_ns;

    std::vector<std::vector<ClockStretch>> stretches_by_sm;
    size_t most_stretches = 0;
    for (auto& pairs : pairs_by_sm) {
        if (timer_is_fine) {
            thin_out(pairs);
        }
        std::ranges::sort(pairs, {}, &ClockPair::clock);
        stretches_by_sm.push_back(stretches_of(pairs, tolerance_ns));
        most_stretches = std::max(most_stretches, stretches_by_sm.back().size());
    }

    const KnownRates known(stretches_by_sm, tolerance_ns);
    const double typical_ns_per_cycle = known.ns_per_cycle_during(INT64_MIN, INT64_MAX);
    clock_mhz_ = typical_ns_per_cycle > 0 ? 1000 / typical_ns_per_cycle : 0;
    for (auto& stretches : stretches_by_sm) {
        for (ClockStretch& stretch : stretches) {
            borrow_rate(stretch, known, typical_ns_per_cycle, tolerance_ns);
        }
        curves_.push_back(curve_through(stretches, timer_step_ns));
    }

    if (!timer_is_fine) {
        refit_together(pairs_by_sm, timer_step_ns, most_stretches, curves_);
    }
}

std::int64_t infer_timer_step(const std::vector<std::vector<ClockPair>>& pairs_by_sm) {
    constexpr size_t readings_per_sm = 256;
    std::vector<std::int64_t> times_ns;
    for (const auto& pairs : pairs_by_sm) {
        for (const ClockPair& pair : std::span(pairs).first(std::min(pairs.size(), readings_per_sm))) {
            times_ns.push_back(pair.ns);
        }
    }
    std::ranges::sort(times_ns);
    // With only a few far-apart readings, the least difference says nothing; no timer is coarser than this.
    std::int64_t step_ns = 1024;
    for (size_t i = 1; i < times_ns.size(); ++i) {
        if (times_ns[i] != times_ns[i - 1]) {
            step_ns = std::min(step_ns, times_ns[i] - times_ns[i - 1]);
        }
    }
    return step_ns;
}

} // namespace smscope
