// The clock's rate is not known beforehand, so one launch cannot both give it and check it. Several can. A
// launch's groups run within its event, so each pair of launches bounds the length of a tick: the time from
// the first group of one to the last of another is at most that between their events' outer ends, and the gap
// between them is at least the events' gap. A steady, shared clock leaves a narrow range; any other leaves
// none.

#include "gpu/opencl/probe/verdict.h"

#include "core/base/math.h"
#include "core/base/units.h"
#include "core/trace/covering.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace smscope::opencl {
namespace {

constexpr double rate_tolerance = 0.03;
constexpr double span_tolerance = 0.05;
/// Within this, a clock is taken to run at its stated rate.
constexpr double nominal_tolerance = 0.01;
/// A launch reaches the parts of a chip this far apart, so a smaller lead says nothing of their clocks.
constexpr double least_lead_us = 3;

CheckResult check_groups(std::span<const SpinSample> samples) {
    std::int64_t all = 0;
    std::int64_t missing = 0;
    for (const SpinSample& sample : samples) {
        all += std::ssize(sample.records);
        missing += std::ranges::count(sample.records, false, &GroupRecord::written);
    }
    if (missing > 0) {
        return {
            "groups", false,
            fmt::format("{} of {} left no record.", format_count(missing), format_count(all, "work-group"))};
    }
    return {"groups", true, fmt::format("Each of {} appeared once.", format_count(all, "work-group"))};
}

std::vector<std::uint32_t> units_seen(std::span<const SpinSample> samples, const Calibration& calibration) {
    std::set<std::uint32_t> units;
    for (const SpinSample& sample : samples) {
        for (const GroupRecord& record : sample.records) {
            units.insert(calibration.unit_of(record));
        }
    }
    return {units.begin(), units.end()};
}

/// A launch starts on every part of the chip at once, which shows how their counters differ.
std::map<std::uint32_t, Ticks> counter_leads_in(std::span<const SpinSample> samples, const Dialect& dialect) {
    std::map<std::uint32_t, std::vector<Ticks>> seen;
    for (const SpinSample& sample : samples) {
        std::map<std::uint32_t, std::uint64_t> first_starts;
        for (const GroupRecord& record : sample.records) {
            const std::uint32_t counter = dialect.counter.of(static_cast<std::uint32_t>(record.unit));
            std::uint64_t& first = first_starts.try_emplace(counter, record.start).first->second;
            first = std::min(first, record.start);
        }
        for (const auto& [counter, start] : first_starts) {
            seen[counter].push_back(static_cast<Ticks>(start - first_starts.begin()->second));
        }
    }
    std::map<std::uint32_t, Ticks> leads;
    for (const auto& [counter, values] : seen) {
        if (const double lead = median(values); std::abs(lead) > least_lead_us * dialect.nominal_mhz) {
            leads[counter] = std::llround(lead);
        }
    }
    return leads;
}

/// From the first start to the last end. Empty if a group took no time, or less.
std::optional<TimeRange> span_in_ticks(const SpinSample& sample, const Calibration& calibration) {
    TimeRange span{INT64_MAX, INT64_MIN};
    for (const GroupRecord& record : sample.records) {
        const TimeRange ticks = calibration.ticks_of(record);
        if (ticks.end <= ticks.start) {
            return std::nullopt;
        }
        span = covering(span, ticks);
    }
    return span;
}

/// In nanoseconds.
struct TickBounds {
    double least = 0;
    double most = INFINITY;
};

TickBounds tick_bounds(std::span<const SpinSample> samples, const std::vector<TimeRange>& spans) {
    const auto ratio = [](Ticks ns, Ticks ticks) {
        return static_cast<double>(ns) / static_cast<double>(ticks);
    };
    TickBounds bounds;
    for (size_t first = 0; first < spans.size(); ++first) {
        for (size_t last = first; last < spans.size(); ++last) {
            const TimeRange earlier = samples[first].event_ns;
            const TimeRange later = samples[last].event_ns;
            bounds.most =
                std::min(bounds.most, ratio(later.end - earlier.start, spans[last].end - spans[first].start));
            // The gap between neighbours is too short to time.
            if (last > first + 1) {
                bounds.least = std::max(
                    bounds.least, ratio(later.start - earlier.end, spans[last].start - spans[first].end));
            }
        }
    }
    return bounds;
}

/// Sets the calibration's rate. Adds the check, and returns whether its failure is beyond doubt.
bool check_clock(std::span<const SpinSample> samples, Verdict& verdict) {
    const auto add = [&](bool passed, std::string detail) {
        verdict.check.checks.push_back({"clock", passed, std::move(detail)});
    };
    std::vector<TimeRange> spans;
    for (const SpinSample& sample : samples) {
        const std::optional<TimeRange> span = span_in_ticks(sample, verdict.calibration);
        if (!span || (!spans.empty() && span->start < spans.back().end)) {
            add(false, "The clock stood still or ran backwards, or differs between compute units.");
            return true;
        }
        spans.push_back(*span);
    }
    const TickBounds tick = tick_bounds(samples, spans);
    if (tick.most <= 0 || tick.least > tick.most * (1 + rate_tolerance)) {
        add(false, "The clock keeps no steady rate against OpenCL's event times.");
        return true;
    }
    const double nominal_mhz = verdict.calibration.dialect.nominal_mhz;
    const bool is_nominal = std::abs(nominal_mhz * tick.most / 1000 - 1) <= nominal_tolerance;
    const double ns_per_tick = is_nominal ? 1000 / nominal_mhz : tick.most;
    verdict.calibration.ns_per_tick = ns_per_tick;
    verdict.check.clock_mhz = 1000 / ns_per_tick;

    // Other work on the device only ever lengthens an event, so the nearest launch counts.
    double share = 0;
    for (size_t i = 0; i < spans.size(); ++i) {
        share = std::max(share, static_cast<double>(spans[i].length()) * ns_per_tick /
                                    static_cast<double>(samples[i].event_ns.length()));
    }
    const double uncertainty = std::abs(1 - tick.least / tick.most);
    add(share >= 1 - span_tolerance && uncertainty <= rate_tolerance,
        fmt::format("At {:.1f} MHz, known to {:.1f}%, the work-groups span {:.1f}% of OpenCL's event time.",
                    verdict.check.clock_mhz, 100 * uncertainty, 100 * share));
    return false;
}

} // namespace

Verdict judge_spins(std::span<const SpinSample> samples, const Dialect& dialect, int unit_count) {
    Verdict verdict{.calibration = {.dialect = dialect}};
    std::vector<CheckResult>& checks = verdict.check.checks;
    checks.push_back(check_groups(samples));
    if (!checks.back().passed) {
        return verdict;
    }
    Calibration& calibration = verdict.calibration;
    calibration.units = units_seen(samples, calibration);
    verdict.check.unit_ids = calibration.units;
    const auto seen = std::ssize(calibration.units);
    checks.push_back({"units", seen == unit_count,
                      fmt::format("The probe saw {}, and the device has {}.",
                                  format_count(seen, "compute unit"), unit_count)});
    calibration.counter_leads = counter_leads_in(samples, dialect);
    const bool clock_is_broken = check_clock(samples, verdict);
    verdict.is_worth_retrying = !verdict.check.passed() && !clock_is_broken && seen <= unit_count;
    return verdict;
}

} // namespace smscope::opencl
