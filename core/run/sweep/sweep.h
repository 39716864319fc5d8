#pragma once

#include "core/run/runner.h"
#include "core/scenario/work.h"

namespace smscope {

struct SweepAxis {
    std::string knob;
    std::vector<std::string> values; ///< As set_knob() takes them.
};

inline constexpr size_t max_sweep_points = 10000;

/// Reads "block=32:1024:32" or "smem=0,16K,48K".
SweepAxis parse_sweep_axis(std::string_view text);

enum class PointStatus { not_run, ok, does_not_fit, wrong, failed };
/// "ok", "does_not_fit"
std::string_view to_string(PointStatus status);

struct SweepPoint {
    std::vector<std::string> values; ///< One for each axis.
    PointStatus status = PointStatus::not_run;
    std::string problem;
    std::vector<Ticks> samples_ns;   ///< Ascending.
    std::optional<double> occupancy; ///< Theoretical, of the longest launch.
    std::optional<int> blocks_per_sm;
    std::optional<int> regs;
    std::optional<int> local_bytes;
    /// Points compete on time only within a group, whose points do equal work. An index into Sweep::works, or
    /// 0 where the work is not known, as of a program.
    size_t group = 0;
    bool best = false; ///< Of its group. Where there are several groups, one with a single point has no best.
    bool tied = false; ///< Its spread overlaps that best point's.

    // These need a sample. The spread leaves out the fastest and slowest tenth.
    [[nodiscard]] double median_ns() const;
    [[nodiscard]] double low_ns() const;
    [[nodiscard]] double high_ns() const;
};

struct Sweep {
    std::vector<SweepAxis> axes;    ///< One or two.
    std::vector<SweepPoint> points; ///< The first axis varies fastest.
    std::string subject;
    std::string device; ///< A caption for `devices_seen`.
    Source source = Source::measured;
    std::string method; ///< What the times are of, and whether caches were warm.
    std::vector<std::string> devices_seen;
    std::vector<Work> works; ///< Each amount of work that some point does.
};

/// Puts the point in the group of those that do this work.
void set_work(SweepPoint& point, Sweep& sweep, const Work& work);
/// Whether the points that work fall into several groups.
bool does_unequal_work(const Sweep& sweep);

/// Every point, not yet run. Fails unless there are one or two different knobs.
Sweep plan_sweep(std::vector<SweepAxis> axes);

/// Fills in a point, and what it learns of the whole sweep. An Error marks the point, unless no later point
/// could do better: a missing GPU, a lost link, wrong usage.
using PointMeter = std::function<void(SweepPoint& point, Sweep& sweep, const Progress& progress)>;

/// Measures the points in order, and marks the best so far after each. When it throws, on cancellation too,
/// `sweep` keeps the points that were done.
void run_sweep(Sweep& sweep, const PointMeter& meter, const Progress& progress);

/// "block=256, smem=16K"
std::string setting_of(const Sweep& sweep, const SweepPoint& point);
/// "Best: block=256 at 1.204 ms; 2 others tie within the noise."
std::string sweep_verdict(const Sweep& sweep);
std::string sweep_csv(const Sweep& sweep);

} // namespace smscope
