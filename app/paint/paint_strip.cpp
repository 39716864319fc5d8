#include "app/paint/describe.h"
#include "app/paint/frame.h"
#include "app/support/text.h"

#include <cstring>

namespace smscope {
namespace {

/// Where there are more SMs than lines of pixels, a line is the mean of several.
void paintHeat(const Painting& frame, const Pane& strip, const Coloring& coloring, int pixelLines) {
    const size_t lines = std::min(strip.rows.size(), static_cast<size_t>(std::max(pixelLines, 1)));
    const int count = frame.canvas.columns(lines * frame.geometry.strips.size());
    RowSampler sampler(*strip.timeline, columnsOver(frame.geometry.stripWindow, count), strip.rows.size());
    const std::vector<QRgb> backdrop(count, frame.theme.background.rgb());
    // Viewers leave a seam between shapes that only touch, so a vector line reaches under the next.
    const double reach = writableImageOf(frame.painter) != nullptr ? 1 : 3;
    std::vector<QRgb> colors;
    std::vector<Sample> merged;
    frame.canvas.setClip(strip.plot);
    for (size_t line = 0; line < lines; ++line) {
        const size_t first = line * strip.rows.size() / lines;
        const size_t last = (line + 1) * strip.rows.size() / lines;
        std::span<const Sample> samples = sampler.sample(strip.rows[first]);
        if (last > first + 1) {
            merged.assign(samples.begin(), samples.end());
            for (size_t i = first + 1; i < last; ++i) {
                samples = sampler.sample(strip.rows[i]);
                for (int x = 0; x < count; ++x) {
                    merged[x].owner = merged[x].mean > 0 ? merged[x].owner : samples[x].owner;
                    merged[x].mean += (samples[x].mean - merged[x].mean) / static_cast<float>(i - first + 1);
                }
            }
            samples = merged;
        }
        colors = backdrop;
        shadeColumns(frame, coloring, samples, colors);
        const double height = strip.plot.height() / static_cast<double>(lines);
        frame.canvas.line({static_cast<double>(strip.plot.left()),
                           strip.plot.top() + height * static_cast<double>(line),
                           static_cast<double>(strip.plot.width()), reach * height},
                          colors);
    }
}

void paintHeatOnce(const Painting& frame, const Pane& strip, const Coloring& coloring,
                   PaintCache::Strip* cached) {
    QImage* image = writableImageOf(frame.painter);
    const QRect pixels = frame.painter.deviceTransform().mapRect(QRectF(strip.plot)).toAlignedRect();
    if (image == nullptr || cached == nullptr || !image->rect().contains(pixels)) {
        paintHeat(frame, strip, coloring, image != nullptr ? pixels.height() : 2 * strip.plot.height());
        return;
    }
    const Scene& scene = frame.scene;
    const PaintCache::Key key{scene.timeline,
                              scene.reference.timeline,
                              pixels,
                              frame.geometry.stripWindow,
                              frame.theme.background.rgb(),
                              scene.options.colorBy == ColorBy::stream,
                              scene.options.rowOrder};
    if (cached->key == key) {
        for (int y = 0; y < pixels.height(); ++y) {
            std::memcpy(image->scanLine(pixels.top() + y) + pixels.left() * sizeof(QRgb),
                        cached->pixels.constScanLine(y), pixels.width() * sizeof(QRgb));
        }
        return;
    }
    paintHeat(frame, strip, coloring, pixels.height());
    *cached = {key, image->copy(pixels)};
}

void paintStripLabels(const Painting& frame, const Pane& strip) {
    const QRectF plot = strip.plot;
    if (paintGroupLabels(frame, strip, plot.top(), plot.height() / static_cast<double>(strip.rows.size()))) {
        return;
    }
    const double em = frame.scene.fontPixels;
    const auto label = [&](double top, size_t index) {
        const Row& row = strip.timeline->rows()[index];
        frame.ink.text(frame.gutter({0, top, 0, em}), Qt::AlignRight,
                       smLabel(*strip.timeline, row.device, row.sm), frame.theme.mutedText, Ink::small);
    };
    label(plot.top(), strip.rows.front());
    if (plot.height() >= 2 * em) {
        label(plot.bottom() - em, strip.rows.back());
    }
}

} // namespace

bool paintGroupLabels(const Painting& frame, const Pane& pane, double top, double perRow) {
    const Timeline& timeline = *pane.timeline;
    // A thread trace numbers its CUs by shader engine, so they are grouped in any order.
    const RowOrder order = records_are_warps(timeline.trace()) ? RowOrder::gpc : frame.scene.options.rowOrder;
    const bool byDevice = timeline.devices().size() > 1;
    const auto groupAt = [&](size_t position) {
        const Row& row = timeline.rows()[pane.rows[position]];
        return byDevice ? row.device : groupOf(row, order);
    };
    if (groupAt(0) == groupAt(pane.rows.size() - 1)) {
        return false;
    }
    const QRectF plot = pane.plot;
    const double em = frame.scene.fontPixels;
    for (size_t first = 0, last = 0; first < pane.rows.size(); first = last) {
        const int group = groupAt(first);
        while (last < pane.rows.size() && groupAt(last) == group) {
            ++last;
        }
        const QRectF rows = plot & QRectF(plot.left(), top + perRow * static_cast<double>(first),
                                          plot.width(), perRow * static_cast<double>(last - first));
        if (rows.top() > plot.top()) {
            frame.ink.fill(
                {plot.left() - 0.5 * em, rows.top(), byDevice ? plot.width() + 0.5 * em : 0.5 * em, 1},
                frame.theme.mutedText);
        }
        if (rows.height() >= 0.85 * em && group >= 0) {
            frame.ink.text(frame.gutter(rows), Qt::AlignRight,
                           byDevice ? deviceLabel(timeline.trace(), group)
                                    : groupLabel(timeline, order, group),
                           frame.theme.mutedText, Ink::small);
        }
    }
    return true;
}

void paintStrip(const Painting& frame, const Pane& strip, PaintCache::Strip* cached) {
    const Timeline& timeline = *strip.timeline;
    const Coloring coloring(frame.scene, frame.geometry, timeline);
    const QString sms = plainText(wordsOf(timeline).sm) + 's';
    const QString role = frame.roleOf(strip);
    QRectF heading = strip.heading;
    heading.setLeft(heading.left() +
                    frame.ink.text(heading, Qt::AlignLeft,
                                   role.isEmpty() ? "All " + sms : "All " + sms + ": " + role,
                                   frame.theme.text, Ink::strong));
    if (strip.rows.empty()) {
        frame.ink.text(heading, Qt::AlignRight, "the file does not tell the number of " + sms,
                       frame.theme.mutedText, Ink::small);
        return;
    }
    if (&strip == frame.geometry.strips.data()) {
        LegendItem scale{
            "resident " + metricName(timeline) + ": 0", {}, metricAmount(timeline, frame.peak())};
        for (int level = 0; level <= Coloring::shades; level += 2) {
            scale.colors.emplace_back(coloring.shade(0, std::max(level, 1)));
        }
        frame.legend(heading, {scale});
    }
    paintHeatOnce(frame, strip, coloring, cached);
    frame.ink.frame(strip.plot, frame.theme.border);
    paintStripLabels(frame, strip);
}

} // namespace smscope
