#include "app/paint/describe.h"
#include "app/paint/frame.h"
#include "app/support/text.h"
#include "core/base/units.h"
#include "core/timeline/queries.h"

#include <cmath>

namespace smscope {
namespace {

using Heights = std::vector<float>;

/// Blocks, and whatever has no known capacity, are counted; the rest is a share of what an SM has.
bool showsShare(const Timeline& timeline) {
    return timeline.metric() != Metric::blocks &&
           std::ranges::any_of(timeline.devices(), &DeviceSummary::capacity_known);
}

/// A panel's curves, as shares or counts per SM.
struct Curves {
    std::vector<Heights> tops; ///< Of each layer of the stack.
    Heights ceiling;
    double most = 0; ///< That any view of the trace could show.
};

Curves curvesOf(const Timeline& timeline, const OccupancyPanel& panel, const Columns& columns,
                const Coloring* coloring) {
    const size_t layers =
        coloring == nullptr
            ? 1
            : std::min(coloring->layers(),
                       std::max<size_t>({1, timeline.kernels().size(), timeline.streams().size()}));
    Curves curves{std::vector<Heights>(layers, Heights(columns.count)), Heights(columns.count)};
    const size_t last = std::min(panel.firstDevice + panel.deviceCount, timeline.devices().size());
    const auto unitOf = [&, share = showsShare(timeline)](size_t device) {
        return share ? 1 / static_cast<float>(timeline.devices()[device].capacity) : 1;
    };
    for (size_t device = panel.firstDevice; device < last; ++device) {
        const float unit = unitOf(device);
        const float weight = unit / static_cast<float>(last - panel.firstDevice);
        const auto values = occupancy_layers(timeline, device, columns, layers, [&](size_t launch) {
            return coloring != nullptr ? coloring->layerOf(launch) : 0;
        });
        const Heights ceiling = occupancy_ceiling(timeline, device, columns);
        for (int x = 0; x < columns.count; ++x) {
            float top = 0;
            for (size_t layer = 0; layer < layers; ++layer) {
                top += values[layer][x] * weight;
                curves.tops[layer][x] += top;
            }
            curves.ceiling[x] = std::max(curves.ceiling[x], ceiling[x] * unit);
        }
        const DeviceSummary& summary = timeline.devices()[device];
        curves.most =
            std::max<double>(curves.most, static_cast<float>(std::max(summary.peak, summary.ceiling)) * unit);
    }
    return curves;
}

QString levelText(double level, bool share) {
    return share ? QString::fromStdString(format_percent(level)) : QString::number(level);
}

/// Returns the level at the top of the plot.
double paintLevels(const Painting& frame, const QRectF& plot, double most, bool share) {
    const double lines = std::clamp(std::floor(plot.height() / (1.3 * frame.geometry.line)), 1.0, 5.0);
    most = share ? std::clamp(most * 1.12, 0.01, 1.0) : std::max(most * 1.12, 1.0);
    double step = roundStep(std::max(most / lines, share ? 0.01 : 1.0));
    if (share && step == 0.5 && most / lines <= 0.25) {
        step = 0.25;
    }
    if (share && lines == 1 && most > 0.1) {
        step = std::ceil(most * 10 - 1e-6) / 10;
    }
    const int steps = static_cast<int>(std::ceil(most / step - 1e-6));
    for (int i = 0; i <= steps; ++i) {
        const double y = std::round(plot.bottom() - plot.height() * i / steps);
        frame.ink.fill({plot.left(), y, plot.width(), 1}, i == 0 ? frame.theme.mutedText : frame.theme.grid);
        // Stacked panels leave the label of zero out, which would touch the next one's top.
        if (i > 0 || frame.geometry.occupancy.size() == 1) {
            frame.ink.text(frame.gutter({0, y - 1, 0, 1}), Qt::AlignRight, levelText(i * step, share),
                           frame.theme.mutedText, Ink::small);
        }
    }
    return steps * step;
}

/// Only where it holds for a while: a ceiling that changes in every column is noise.
void keepSteadyParts(Heights& ceiling, size_t shortest) {
    for (size_t first = 0, last = 0; first < ceiling.size(); first = last) {
        while (last < ceiling.size() && ceiling[last] == ceiling[first]) {
            ++last;
        }
        const bool steady = ceiling[first] > 0 && last - first >= shortest;
        std::fill(ceiling.begin() + static_cast<std::ptrdiff_t>(steady ? last - 1 : first),
                  ceiling.begin() + static_cast<std::ptrdiff_t>(last), -1.0F);
    }
}

/// Returns the ceiling's levels in view: the least and the most.
std::pair<float, float> paintPanel(const Painting& frame, const Coloring& coloring,
                                   const OccupancyPanel& panel) {
    const Timeline& timeline = *frame.scene.timeline;
    const Timeline* other = frame.scene.reference.timeline.get();
    const Columns columns = columnsOver(frame.geometry.window, frame.canvas.columns(40));
    const bool share = showsShare(timeline);
    Curves curves = curvesOf(timeline, panel, columns, &coloring);
    const bool comparable =
        other != nullptr && other->metric() == timeline.metric() && showsShare(*other) == share;
    Curves reference = comparable ? curvesOf(*other, panel, columns, nullptr) : Curves();
    keepSteadyParts(curves.ceiling, static_cast<size_t>(columns.count) / 100);
    std::pair<float, float> ceiling{INFINITY, 0};
    for (const float level : curves.ceiling) {
        ceiling =
            level > 0 ? std::pair(std::min(ceiling.first, level), std::max(ceiling.second, level)) : ceiling;
    }

    const QRectF plot = panel.plot;
    const auto top =
        static_cast<float>(paintLevels(frame, plot, std::max(curves.most, reference.most), share));
    const auto scaled = [&](Heights& heights) -> const Heights& {
        // However brief a kernel is, it leaves a mark.
        const auto least = static_cast<float>(1.5 / plot.height());
        std::ranges::for_each(
            heights, [&](float& height) { height = height > 0 ? std::max(height / top, least) : height; });
        return heights;
    };
    const Heights floor(columns.count);
    const bool stacked = curves.tops.size() > 1;
    for (size_t layer = 0; layer < curves.tops.size(); ++layer) {
        frame.canvas.band(plot, layer == 0 ? floor : curves.tops[layer - 1], scaled(curves.tops[layer]),
                          coloring.shade(layer, stacked ? 24 : 6));
    }
    if (!stacked) {
        frame.canvas.curve(plot, curves.tops.back(), coloring.shade(0, Coloring::shades), false);
    }
    frame.canvas.curve(plot, scaled(curves.ceiling), frame.theme.mutedText.rgb(), true);
    if (comparable) {
        frame.canvas.curve(plot, scaled(reference.tops.back()), frame.theme.text.rgb(), false);
    }
    if (frame.geometry.occupancy.size() > 1) {
        frame.ink.text(frame.gutter(plot.adjusted(0, 0.4 * plot.height(), 0, 0)), Qt::AlignLeft,
                       deviceLabel(timeline.trace(), panel.firstDevice), frame.theme.text, Ink::small);
    }
    return ceiling;
}

} // namespace

void paintOccupancy(const Painting& frame, const Coloring& coloring) {
    const Geometry& g = frame.geometry;
    if (g.occupancy.empty()) {
        return;
    }
    const Timeline& timeline = *frame.scene.timeline;
    std::pair<float, float> ceiling{INFINITY, 0};
    for (const OccupancyPanel& panel : g.occupancy) {
        const auto [least, most] = paintPanel(frame, coloring, panel);
        ceiling = {std::min(ceiling.first, least), std::max(ceiling.second, most)};
    }

    const bool share = showsShare(timeline);
    const QString sm = plainText(wordsOf(timeline).sm);
    QRectF heading = g.occupancyHeading;
    heading.setLeft(heading.left() + frame.ink.text(heading, Qt::AlignLeft,
                                                    QStringLiteral("Occupancy over time"), frame.theme.text,
                                                    Ink::strong));
    std::vector<LegendItem> items;
    if (frame.scene.reference.timeline) {
        items.push_back(
            {frame.scene.hasBaseline() ? "baseline" : "predicted", {frame.theme.text}, {}, LegendItem::line});
    }
    if (ceiling.second > 0) {
        items.push_back({ceiling.first == ceiling.second ? "theoretical " + levelText(ceiling.first, share)
                                                         : "theoretical",
                         {frame.theme.mutedText},
                         {},
                         LegendItem::dashes});
    }
    items.insert(
        items.begin(),
        {share ? QStringLiteral("share of the %1 %2")
                     .arg(records_are_warps(timeline.trace()) ? "traced CUs'" : "GPU's", metricName(timeline))
               : QStringLiteral("resident %1 per %2").arg(metricName(timeline), sm),
         {},
         {}});
    frame.legend(heading, items);
}

} // namespace smscope
