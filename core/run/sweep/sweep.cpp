#include "core/run/sweep/sweep.h"

#include "core/base/math.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/csv/csv_writer.h"
#include "core/scenario/custom_knobs.h"
#include "core/scenario/knobs.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

void mark_best(Sweep& sweep) {
    struct Group {
        const SweepPoint* best = nullptr;
        int points = 0;
    };
    std::vector<Group> groups(std::max<size_t>(sweep.works.size(), 1));
    for (const SweepPoint& point : sweep.points) {
        Group& group = groups[point.group];
        if (point.status == PointStatus::ok &&
            (group.points++ == 0 || point.median_ns() < group.best->median_ns())) {
            group.best = &point;
        }
    }
    // Repeats in one process agree better than runs do, so the noise has a floor.
    constexpr double least_noise = 1.002;
    const bool is_unequal = does_unequal_work(sweep);
    for (SweepPoint& point : sweep.points) {
        const Group& group = groups[point.group];
        const bool competes = point.status == PointStatus::ok && (!is_unequal || group.points > 1);
        point.best = competes && &point == group.best;
        point.tied = competes && !point.best && point.low_ns() <= group.best->high_ns() * least_noise;
    }
}

bool has_worked(const SweepPoint& point) {
    return point.status == PointStatus::ok;
}

std::string unequal_work_verdict(const Sweep& sweep) {
    const SweepPoint& first = *std::ranges::find_if(sweep.points, has_worked);
    const auto last = std::find_if(sweep.points.rbegin(), sweep.points.rend(), [&](const SweepPoint& point) {
        return has_worked(point) && point.group != first.group;
    });
    const bool any_compete = std::ranges::any_of(sweep.points, &SweepPoint::best);
    return fmt::format("The points do unequal work, so {}: from {} to {}.",
                       any_compete ? "each amount has its own best" : "none is best",
                       to_string(sweep.works[first.group]), to_string(sweep.works[last->group]));
}

size_t a_tenth_of(size_t count) {
    return (count + 5) / 10;
}

/// "16384" becomes "16K".
std::string in_kib_if_whole(const std::string& value) {
    const double number = parse_number(value).value_or(0);
    return number > 0 && std::fmod(number, 1024) == 0 ? fmt::format("{}K", number / 1024) : value;
}

bool ends_sweep(ErrorKind kind) {
    return kind == ErrorKind::cancelled || kind == ErrorKind::no_gpu || kind == ErrorKind::link ||
           kind == ErrorKind::usage || kind == ErrorKind::io;
}

template <typename T>
std::string cell_or_empty(const std::optional<T>& value) {
    return value ? fmt::format("{}", *value) : "";
}

} // namespace

SweepAxis parse_sweep_axis(std::string_view text) {
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
        fail(ErrorKind::usage,
             "'{}' is not a knob with its values, as in block=32:1024:32 or smem=0,16K,48K.", text);
    }
    try {
        SweepAxis axis{std::string(trim(text.substr(0, equals))), parse_knob_values(text.substr(equals + 1))};
        // A range written in K stays in K.
        if (text.find('K', equals) != std::string_view::npos) {
            std::ranges::transform(axis.values, axis.values.begin(), in_kib_if_whole);
        }
        return axis;
    } catch (const Error& error) {
        throw Error(ErrorKind::usage, error.what(), error.remedy());
    }
}

std::string_view to_string(PointStatus status) {
    constexpr std::array names{"not_run", "ok", "does_not_fit", "wrong", "failed"};
    return names.at(static_cast<size_t>(status));
}

double SweepPoint::median_ns() const {
    return median(samples_ns);
}

double SweepPoint::low_ns() const {
    return static_cast<double>(samples_ns[a_tenth_of(samples_ns.size())]);
}

double SweepPoint::high_ns() const {
    return static_cast<double>(samples_ns[samples_ns.size() - 1 - a_tenth_of(samples_ns.size())]);
}

void set_work(SweepPoint& point, Sweep& sweep, const Work& work) {
    const auto same =
        std::ranges::find_if(sweep.works, [&](const Work& known) { return is_same_work(known, work); });
    point.group = static_cast<size_t>(same - sweep.works.begin());
    if (same == sweep.works.end()) {
        sweep.works.push_back(work);
    }
}

bool does_unequal_work(const Sweep& sweep) {
    const auto first = std::ranges::find_if(sweep.points, has_worked);
    return std::any_of(first, sweep.points.end(), [&](const SweepPoint& point) {
        return has_worked(point) && point.group != first->group;
    });
}

Sweep plan_sweep(std::vector<SweepAxis> axes) {
    if (axes.empty() || axes.size() > 2 ||
        (axes.size() == 2 && canonical_key(axes[0].knob) == canonical_key(axes[1].knob))) {
        fail(ErrorKind::usage, "A sweep varies one knob, or two different ones.");
    }
    const size_t columns = axes[0].values.size();
    const size_t count = columns * (axes.size() == 2 ? axes[1].values.size() : 1);
    if (count > max_sweep_points) {
        fail(ErrorKind::usage, "The sweep has {}, over the limit of {}. Take larger steps.",
             format_count(static_cast<std::int64_t>(count), "point"), format_count(max_sweep_points));
    }
    Sweep sweep{std::move(axes), std::vector<SweepPoint>(count)};
    for (size_t i = 0; i < count; ++i) {
        sweep.points[i].values = {sweep.axes[0].values[i % columns]};
        if (sweep.axes.size() == 2) {
            sweep.points[i].values.push_back(sweep.axes[1].values[i / columns]);
        }
    }
    return sweep;
}

void run_sweep(Sweep& sweep, const PointMeter& meter, const Progress& progress) {
    for (size_t i = 0; i < sweep.points.size(); ++i) {
        progress.step(static_cast<double>(i) / static_cast<double>(sweep.points.size()), "Sweeping");
        SweepPoint point{.values = sweep.points[i].values, .status = PointStatus::ok};
        try {
            meter(point, sweep, progress.quiet());
        } catch (const Error& error) {
            if (ends_sweep(error.kind())) {
                throw;
            }
            point.status =
                error.kind() == ErrorKind::does_not_fit ? PointStatus::does_not_fit : PointStatus::failed;
            point.problem = error.what();
            point.samples_ns.clear();
        }
        std::ranges::sort(point.samples_ns);
        sweep.points[i] = std::move(point);
        mark_best(sweep);
    }
}

std::string setting_of(const Sweep& sweep, const SweepPoint& point) {
    std::vector<std::string> parts;
    for (size_t axis = 0; axis < sweep.axes.size(); ++axis) {
        parts.push_back(sweep.axes[axis].knob + "=" + point.values[axis]);
    }
    return join(parts, ", ");
}

std::string sweep_verdict(const Sweep& sweep) {
    if (does_unequal_work(sweep)) {
        return unequal_work_verdict(sweep);
    }
    const auto best = std::ranges::find_if(sweep.points, &SweepPoint::best);
    if (best == sweep.points.end()) {
        const auto bad = std::ranges::find_if(sweep.points,
                                              [](const SweepPoint& point) { return !point.problem.empty(); });
        return bad == sweep.points.end()
                   ? "No point has run."
                   : fmt::format("No point works. At {}: {}", setting_of(sweep, *bad), bad->problem);
    }
    const auto ties = std::ranges::count_if(sweep.points, &SweepPoint::tied);
    const auto pending = std::ranges::count(sweep.points, PointStatus::not_run, &SweepPoint::status);
    std::string verdict = fmt::format("Best{}: {} at {}", pending > 0 ? " so far" : "",
                                      setting_of(sweep, *best), format_ns(best->median_ns()));
    if (ties > 0) {
        const bool has_noise = sweep.source == Source::measured;
        verdict += fmt::format(", tied{} with {}", has_noise ? " within the noise" : "",
                               format_count(ties, "other point"));
    }
    const auto working = std::ranges::count(sweep.points, PointStatus::ok, &SweepPoint::status);
    const bool all_tie = ties > 0 && ties + 1 == working;
    return verdict + (all_tie ? ". No setting is faster than another." : ".");
}

std::string sweep_csv(const Sweep& sweep) {
    std::string csv;
    for (const SweepAxis& axis : sweep.axes) {
        csv += csv_text_cell(axis.knob) + ",";
    }
    csv += "status,median_ns,low_ns,high_ns,samples,occupancy,blocks_per_sm,regs_used,local_bytes,best,tied,"
           "source,method,problem,work\n";
    for (const SweepPoint& point : sweep.points) {
        for (const std::string& value : point.values) {
            csv += (parse_number(value) ? value : csv_text_cell(value)) + ",";
        }
        const bool has_work = !sweep.works.empty() && !point.samples_ns.empty();
        const std::string work = has_work ? to_string(sweep.works[point.group]) : "";
        csv += fmt::format("{},{},{},{},{},{},{},{:d},{:d},{},{},{},{}\n", to_string(point.status),
                           point.samples_ns.empty() ? ",,"
                                                    : fmt::format("{:.0f},{:.0f},{:.0f}", point.median_ns(),
                                                                  point.low_ns(), point.high_ns()),
                           point.samples_ns.size(), cell_or_empty(point.occupancy),
                           cell_or_empty(point.blocks_per_sm), cell_or_empty(point.regs),
                           cell_or_empty(point.local_bytes), point.best, point.tied, to_string(sweep.source),
                           csv_text_cell(sweep.method), csv_text_cell(point.problem), csv_text_cell(work));
    }
    return csv;
}

} // namespace smscope
