#include "core/trace/clock_alignment.h"

#include "core/trace/line_region.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace smscope {
namespace {

constexpr double least_ns_per_cycle = 0.2; // 5 GHz
constexpr double most_ns_per_cycle = 20;   // 50 MHz
/// The two clocks are read by two instructions, a little apart.
constexpr double reading_slack_ns = 40;
/// A stretch this many tolerances long tells its own clock rate well enough to lend it to others.
constexpr double reliable_tolerances = 8;
constexpr std::int64_t fine_step_ns = 64;

using Pairs = std::span<const ClockPair>;
using Pieces = std::vector<ClockAlignment::Piece>;

/// Readings of one SM that a single clock rate explains. Lines count from the first reading.
struct Stretch {
    Pairs pairs;
    LineRegion region;
    Line line;

    [[nodiscard]] double x(std::int64_t clock) const {
        return static_cast<double>(clock - pairs.front().clock);
    }
    [[nodiscard]] double y(std::int64_t ns) const { return static_cast<double>(ns - pairs.front().ns); }
    [[nodiscard]] double length_ns() const { return y(pairs.back().ns); }
};

/// The longest stretch at the front of `pairs`. A reading that disagrees with those after it is passed
/// over: its warp was held up between the two instructions.
Stretch longest_stretch(Pairs pairs, double tolerance) {
    constexpr size_t witnesses = 3;
    Stretch stretch{pairs, LineRegion(tolerance, least_ns_per_cycle, most_ns_per_cycle), {}};
    const auto admitted = [&](const ClockPair& pair) {
        return stretch.region.admits(stretch.x(pair.clock), stretch.y(pair.ns));
    };
    size_t end = 1;
    for (size_t i = 1; i < pairs.size(); ++i) {
        if (admitted(pairs[i])) {
            stretch.region.add(stretch.x(pairs[i].clock), stretch.y(pairs[i].ns));
            end = i + 1;
        } else if (i <= witnesses || i + witnesses >= pairs.size() ||
                   !std::ranges::all_of(pairs.subspan(i + 1, witnesses), admitted)) {
            break;
        }
    }
    stretch.pairs = pairs.first(end);
    stretch.line = stretch.region.centre();
    return stretch;
}

/// Where the two stretches' lines cross, in cycles from the first one's start; not finite if they never do.
double crossing_of(const Stretch& before, const Stretch& after) {
    const ClockPair origin = after.pairs.front();
    const double gap = before.line.at(before.x(origin.clock)) - (before.y(origin.ns) + after.line.offset);
    return before.x(origin.clock) + gap / (after.line.slope - before.line.slope);
}

std::vector<Stretch> stretches_of(Pairs pairs, double tolerance) {
    std::vector<Stretch> stretches;
    while (!pairs.empty()) {
        Stretch next = longest_stretch(pairs, tolerance);
        if (!stretches.empty()) {
            // A stretch runs on past a change of rate until the drift exceeds the tolerance. Those last
            // readings belong to the next one.
            Stretch& last = stretches.back();
            const double crossing = crossing_of(last, next);
            const auto cut = std::ranges::partition_point(
                last.pairs, [&](const ClockPair& pair) { return last.x(pair.clock) <= crossing; });
            if (cut - last.pairs.begin() >= 2 && cut != last.pairs.end()) {
                const auto taken = static_cast<size_t>(last.pairs.end() - cut);
                Stretch moved = longest_stretch({&*cut, taken + pairs.size()}, tolerance);
                if (moved.pairs.size() > taken + next.pairs.size() / 2) {
                    next = std::move(moved);
                    last = longest_stretch({last.pairs.begin(), cut}, tolerance);
                }
            }
        }
        pairs = {next.pairs.data() + next.pairs.size(), pairs.data() + pairs.size()};
        stretches.push_back(std::move(next));
    }
    return stretches;
}

/// A fine timer needs far fewer readings than a large grid gives, and sorting them is the main cost.
void thin_out(std::vector<ClockPair>& pairs, std::int64_t timer_step_ns) {
    constexpr std::int64_t least_kept = 256;
    constexpr std::int64_t ns_per_reading = 4000;
    if (timer_step_ns > fine_step_ns || std::ssize(pairs) < 2 * least_kept) {
        return;
    }
    const auto [first, last] = std::ranges::minmax(pairs, {}, &ClockPair::clock);
    // An odd stride takes starts and ends alike from a list in which they alternate.
    const auto stride =
        static_cast<size_t>(std::ssize(pairs) / std::max(least_kept, (last.ns - first.ns) / ns_per_reading)) |
        1U;
    size_t kept = 0;
    for (size_t i = 0; i < pairs.size(); i += stride) {
        pairs[kept++] = pairs[i];
    }
    pairs.resize(kept);
    pairs.insert(pairs.end(), {first, last});
}

/// SMs change their clock together, so the others tell a stretch's rate where its own readings are too few.
class SharedRates {
public:
    SharedRates(const std::vector<std::vector<Stretch>>& by_sm, double tolerance) {
        for (const auto& stretches : by_sm) {
            for (const Stretch& stretch : stretches) {
                if (stretch.length_ns() >= reliable_tolerances * tolerance) {
                    rates_.push_back({stretch.pairs.front().ns, stretch.pairs.back().ns, stretch.line.slope});
                }
            }
        }
        constexpr std::ptrdiff_t most_kept = 1024;
        const auto length = [](const Rate& rate) { return rate.end_ns - rate.start_ns; };
        std::ranges::sort(rates_, std::greater{}, length);
        rates_.erase(rates_.begin() + std::min(std::ssize(rates_), most_kept), rates_.end());
        std::ranges::sort(rates_, {}, &Rate::ns_per_cycle);
    }

    /// The median, weighted by overlap, of the rates seen between these times; 0 if there is none.
    [[nodiscard]] double during(std::int64_t start_ns, std::int64_t end_ns) const {
        const auto overlap = [&](const Rate& rate) {
            return static_cast<double>(std::max<std::int64_t>(0, std::min(end_ns, rate.end_ns) -
                                                                     std::max(start_ns, rate.start_ns) + 1));
        };
        double half = 0;
        for (const Rate& rate : rates_) {
            half += overlap(rate) / 2;
        }
        for (const Rate& rate : rates_) {
            half -= overlap(rate);
            if (half < 0) {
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

/// Joins the stretches into one continuous, rising function, so that the order of events on an SM is kept.
Pieces join_stretches(const std::vector<Stretch>& stretches, double half_step) {
    Pieces pieces;
    const auto add_knot = [&](const Stretch& stretch, std::int64_t clock) {
        ClockAlignment::Piece knot{clock, stretch.pairs.front().ns,
                                   stretch.line.at(stretch.x(clock)) + half_step, stretch.line.slope};
        if (!pieces.empty()) {
            ClockAlignment::Piece& last = pieces.back();
            const double rise = static_cast<double>(knot.ns - last.ns) + knot.offset - last.offset;
            if (clock <= last.clock || rise <= 0) {
                return;
            }
            last.ns_per_cycle = rise / static_cast<double>(clock - last.clock);
        }
        pieces.push_back(knot);
    };
    for (size_t i = 0; i < stretches.size(); ++i) {
        const Stretch& stretch = stretches[i];
        add_knot(stretch, stretch.pairs.front().clock);
        add_knot(stretch, stretch.pairs.back().clock);
        if (i + 1 < stretches.size()) {
            const double crossing = crossing_of(stretch, stretches[i + 1]);
            if (crossing > 0 && crossing < stretch.x(stretches[i + 1].pairs.front().clock)) {
                add_knot(stretch, stretch.pairs.front().clock + std::llround(crossing));
            }
        }
    }
    return pieces;
}

std::int64_t ns_at(const Pieces& pieces, std::int64_t clock) {
    const auto after = std::ranges::upper_bound(pieces, clock, {}, &ClockAlignment::Piece::clock);
    const auto& piece = after == pieces.begin() ? *after : *(after - 1);
    const double ns = piece.offset + piece.ns_per_cycle * static_cast<double>(clock - piece.clock);
    return piece.ns + static_cast<std::int64_t>(std::floor(ns + 0.5));
}

std::int64_t clock_at(const Pieces& pieces, std::int64_t ns) {
    const auto since = [ns](const auto& piece) { return static_cast<double>(ns - piece.ns) - piece.offset; };
    const auto& piece = *(std::partition_point(pieces.begin() + 1, pieces.end(),
                                               [&](const auto& later) { return since(later) >= 0; }) -
                          1);
    return piece.clock + std::llround(since(piece) / piece.ns_per_cycle);
}

/// How far the SM's clock is ahead of the one that `pieces` describe. Each reading bounds that from both
/// sides.
std::int64_t lead_over(const Pieces& pieces, Pairs pairs, std::int64_t timer_step_ns) {
    std::int64_t least = INT64_MIN;
    std::int64_t most = INT64_MAX;
    for (const ClockPair& pair : pairs) {
        least = std::max(least, pair.clock - clock_at(pieces, pair.ns + timer_step_ns));
        most = std::min(most, pair.clock - clock_at(pieces, pair.ns));
    }
    return std::midpoint(least, most);
}

/// A coarse timer and few readings cannot show one SM when its clock changed. But SMs change together, so one
/// function is fitted to the readings of them all, and given to each SM whose readings it explains.
void refit_together(const std::vector<std::vector<ClockPair>>& pairs_by_sm, std::int64_t timer_step_ns,
                    size_t most_on_one_sm, std::vector<Pieces>& pieces_by_sm) {
    constexpr size_t ample_readings = 1024;
    const auto fullest = std::ranges::max_element(pairs_by_sm, {}, [](Pairs pairs) { return pairs.size(); });
    if (fullest == pairs_by_sm.end() || fullest->empty() || fullest->size() > ample_readings) {
        return;
    }
    const double half_step = static_cast<double>(timer_step_ns) / 2;
    Pieces shared = pieces_by_sm[static_cast<size_t>(fullest - pairs_by_sm.begin())];
    // The function and the SMs' leads each need the other. A wrong lead shatters the fit into short
    // stretches, so each round allows as little slack as keeps it whole.
    constexpr int rounds = 5;
    const size_t most_stretches = most_on_one_sm + 2;
    double slack = 0;
    for (int round = 0; round < rounds; ++round) {
        std::vector<ClockPair> pooled;
        for (const auto& pairs : pairs_by_sm) {
            const std::int64_t lead = lead_over(shared, pairs, timer_step_ns);
            for (const ClockPair& pair : pairs) {
                pooled.push_back({pair.clock - lead, pair.ns});
            }
        }
        std::ranges::sort(pooled, {}, &ClockPair::clock);
        slack = reading_slack_ns;
        std::vector<Stretch> stretches = stretches_of(pooled, half_step + slack);
        while (stretches.size() > most_stretches && slack < half_step) {
            slack *= 2;
            stretches = stretches_of(pooled, half_step + slack);
        }
        if (stretches.size() > most_stretches) {
            return;
        }
        shared = join_stretches(stretches, half_step);
    }
    if (slack > 2 * reading_slack_ns) {
        return;
    }
    for (size_t sm = 0; sm < pairs_by_sm.size(); ++sm) {
        const std::int64_t lead = lead_over(shared, pairs_by_sm[sm], timer_step_ns);
        if (std::ranges::all_of(pairs_by_sm[sm], [&](const ClockPair& pair) {
                const auto late = static_cast<double>(ns_at(shared, pair.clock - lead) - pair.ns);
                return std::abs(late - half_step) <= half_step + 2 * reading_slack_ns;
            })) {
            pieces_by_sm[sm] = shared;
            for (auto& piece : pieces_by_sm[sm]) {
                piece.clock += lead;
            }
        }
    }
}

} // namespace

ClockAlignment::ClockAlignment(std::vector<std::vector<ClockPair>> pairs_by_sm, std::int64_t timer_step_ns) {
    const double half_step = static_cast<double>(timer_step_ns) / 2;
    const double tolerance = half_step + reading_slack_ns;
    std::vector<std::vector<Stretch>> by_sm;
    for (auto& pairs : pairs_by_sm) {
        thin_out(pairs, timer_step_ns);
        std::ranges::sort(pairs, {}, &ClockPair::clock);
        by_sm.push_back(stretches_of(pairs, tolerance));
    }
    const SharedRates shared(by_sm, tolerance);
    const double typical = shared.during(INT64_MIN, INT64_MAX);
    clock_mhz_ = typical > 0 ? 1000 / typical : 0;
    for (auto& stretches : by_sm) {
        for (Stretch& stretch : stretches) {
            constexpr size_t ample_readings = 64;
            if (stretch.pairs.size() < ample_readings ||
                stretch.length_ns() < reliable_tolerances * tolerance) {
                const double rate = shared.during(stretch.pairs.front().ns, stretch.pairs.back().ns);
                constexpr double common_ns_per_cycle = 0.6;
                const bool says_nothing = rate == 0 && stretch.length_ns() < tolerance;
                stretch.line = stretch.region.with_slope(
                    says_nothing ? (typical > 0 ? typical : common_ns_per_cycle) : rate, stretch.line);
            }
        }
        pieces_by_sm_.push_back(join_stretches(stretches, half_step));
    }
    if (timer_step_ns > fine_step_ns) {
        size_t most_stretches = 0;
        for (const auto& stretches : by_sm) {
            most_stretches = std::max(most_stretches, stretches.size());
        }
        refit_together(pairs_by_sm, timer_step_ns, most_stretches, pieces_by_sm_);
    }
}

std::int64_t ClockAlignment::to_ns(size_t sm, std::int64_t clock) const {
    return ns_at(pieces_by_sm_[sm], clock);
}

std::int64_t infer_timer_step(const std::vector<std::vector<ClockPair>>& pairs_by_sm) {
    constexpr size_t readings_per_sm = 256;
    std::vector<std::int64_t> times;
    for (const auto& pairs : pairs_by_sm) {
        for (const ClockPair& pair : std::span(pairs).first(std::min(pairs.size(), readings_per_sm))) {
            times.push_back(pair.ns);
        }
    }
    std::ranges::sort(times);
    // With only a few far-apart readings, the least difference says nothing; no timer is coarser than this.
    std::int64_t step = 1024;
    for (size_t i = 1; i < times.size(); ++i) {
        step = times[i] != times[i - 1] ? std::min(step, times[i] - times[i - 1]) : step;
    }
    return step;
}

} // namespace smscope
