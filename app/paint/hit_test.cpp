#include "app/paint/hit_test.h"

#include "app/support/text.h"
#include "core/base/units.h"
#include "core/timeline/queries.h"

#include <cmath>

namespace smscope {
namespace {

constexpr double reachInPixels = 2;

Sample sampleOver(const StepSeries& series, TimeWindow time) {
    return series.over(time.start, time.length());
}

void hitTrack(const Timeline& timeline, const Geometry& g, QPointF point, Hit& hit) {
    const double reach = reachInPixels * hit.time.length();
    for (size_t position = 0; position < g.tracks.size(); ++position) {
        const QRectF rect = g.trackRect(position);
        if (point.y() < rect.top() || point.y() >= rect.bottom() + 1) {
            continue;
        }
        const std::vector<TrackItem>& items = timeline.tracks()[g.tracks[position]].items;
        auto item = std::ranges::partition_point(
            items, [&](const TrackItem& it) { return static_cast<double>(it.time.end) < hit.time.start; });
        if (item == items.end() || static_cast<double>(item->time.start) > hit.time.end + reach) {
            if (item == items.begin() || static_cast<double>((--item)->time.end) < hit.time.start - reach) {
                return;
            }
        }
        (item->is_launch ? hit.launch : hit.span) = item->index;
        hit.rect = g.stretchOf(item->time, rect);
    }
}

void hitRow(const Geometry& g, const Pane& pane, QPointF point, Hit& hit) {
    const auto position = static_cast<size_t>(g.firstRow + (point.y() - pane.plot.top()) / g.rowHeight);
    if (position >= pane.rows.size()) {
        return;
    }
    hit.position = position;
    const Timeline& timeline = *pane.timeline;
    const Row& row = timeline.rows()[pane.rows[position]];
    const double time = hit.time.start;
    const int lanes = pane.lanesAt(time);
    if (lanes == 0) {
        for (const StepSeries* series : {&timeline.devices()[row.device].unplaced, &row.residency}) {
            if (const Sample sample = sampleOver(*series, hit.time); sample.mean > 0) {
                hit.launch = size_t{sample.owner};
            }
        }
        return;
    }
    for (size_t slot = 0; slot < std::min(row.slots.size(), static_cast<size_t>(lanes)); ++slot) {
        const QRectF lane = g.laneRect(pane, position, slot, lanes);
        if (point.y() >= lane.top() - 0.5 && point.y() < lane.bottom() + 0.5) {
            hit.block = block_near(timeline, row.slots[slot], time, reachInPixels * hit.time.length());
            if (hit.block) {
                const Block& block = timeline.block(*hit.block);
                hit.launch = hit.block->launch;
                hit.rect = g.stretchOf({block.start, block.end}, lane) & QRectF(pane.plot);
                return;
            }
        }
    }
}

Description describeRow(const Scene& scene, const Hit& hit) {
    const Timeline& timeline = *hit.pane->timeline;
    const Row& row = timeline.rows()[hit.pane->rows[*hit.position]];
    const Sample sample = sampleOver(row.residency, hit.time);
    if (sample.mean == 0 && hit.launch) {
        return describeLaunch(scene, *hit.launch);
    }
    Description description{smLabel(timeline, row.device, row.sm) + " at " +
                                TimeFormat(scene).instant(hit.time.start, hit.time.length()),
                            {}};
    if (timeline.devices().size() > 1) {
        description.title.prepend(deviceLabel(timeline.trace(), row.device) + ", ");
    }
    if (sample.mean == 0 && sampleOver(timeline.devices()[row.device].unplaced, hit.time).mean > 0) {
        return description;
    }
    description.rows.append({"Resident " + metricName(timeline), metricAmount(timeline, sample.mean)});
    if (static_cast<float>(sample.low) < sample.mean * 0.999F) {
        description.rows.append({"At the least", metricAmount(timeline, sample.low)});
    }
    if (sample.mean > 0) {
        description.rows.append({"Launch", plainText(timeline.trace().launches[sample.owner].name)});
    }
    return description;
}

Description describeOccupancy(const Scene& scene, const Hit& hit) {
    Description description{"At " + TimeFormat(scene).instant(hit.time.start, hit.time.length()), {}};
    for (const TimelinePtr& timeline : {scene.timeline, scene.reference.timeline}) {
        for (size_t d = 0; timeline && d < timeline->devices().size(); ++d) {
            const DeviceSummary& device = timeline->devices()[d];
            const double level = occupancy_layers(*timeline, d, {hit.time.start, hit.time.length(), 1}, 1,
                                                  [](size_t) { return 0; })[0][0];
            const QString whose = timeline != scene.timeline
                                      ? (scene.hasBaseline() ? "Baseline" : "Predicted")
                                      : capitalized(to_string(timeline->source()));
            description.rows.append(
                {timeline->devices().size() > 1 ? whose + ", " + deviceLabel(timeline->trace(), d) : whose,
                 metricAmount(*timeline, level) + ' ' + metricName(*timeline) + " per " +
                     plainText(wordsOf(*timeline).sm) +
                     (device.capacity_known
                          ? ", " + QString::fromStdString(format_percent(level / device.capacity))
                          : QString())});
        }
    }
    return description;
}

} // namespace

Hit hitTest(const Scene& scene, const Geometry& g, QPointF point) {
    Hit hit;
    const auto holds = [&](const QRect& rect) {
        return QRectF(rect).adjusted(0, 0, -0.01, -0.01).contains(point);
    };
    hit.time = {g.timeAt(point.x()), g.timeAt(point.x() + 1)};
    for (const Pane& strip : g.strips) {
        if (holds(strip.plot) && !strip.rows.empty()) {
            hit.area = Hit::Area::strip;
            hit.pane = &strip;
            hit.position = static_cast<size_t>((point.y() - strip.plot.top()) / strip.plot.height() *
                                               static_cast<double>(strip.rows.size()));
            hit.time = {g.stripTimeAt(point.x()), g.stripTimeAt(point.x() + 1)};
        }
    }
    for (const Pane& pane : g.panes) {
        if (holds(pane.plot)) {
            hit.area = Hit::Area::rows;
            hit.pane = &pane;
            hitRow(g, pane, point, hit);
        }
    }
    if (!g.streams.isEmpty() && holds(g.streams)) {
        hit.area = Hit::Area::streams;
        hitTrack(*scene.timeline, g, point, hit);
    } else if (std::ranges::any_of(g.axes, holds)) {
        hit.area = Hit::Area::axis;
    } else if (std::ranges::any_of(g.occupancy, holds, &OccupancyPanel::plot)) {
        hit.area = Hit::Area::occupancy;
    }
    return hit;
}

Description describeHit(const Scene& scene, const Hit& hit) {
    if (hit.area == Hit::Area::occupancy) {
        return describeOccupancy(scene, hit);
    }
    if (hit.pane != nullptr && hit.position) {
        Scene its = scene;
        its.timeline = hit.pane->timeline;
        return hit.block ? describeBlock(its, *hit.block) : describeRow(its, hit);
    }
    if (hit.span) {
        return describeSpan(scene, *hit.span);
    }
    return hit.launch ? describeLaunch(scene, *hit.launch) : Description();
}

} // namespace smscope
