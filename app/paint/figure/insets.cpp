#include "app/paint/figure/insets.h"

#include "app/paint/moment/chip_picture.h"
#include "app/paint/moment/fit_pictures.h"
#include "app/paint/moment/sm_picture.h"
#include "core/base/error.h"

#include <algorithm>
#include <array>

namespace smscope {
namespace {

/// One inset, of one trace.
struct PlacedInset {
    const InsetKind* kind = nullptr;
    const Scene* scene = nullptr;
    QString heading;
};

using InsetLine = std::vector<PlacedInset>;

double leastWidthOf(const InsetLine& line) {
    double width = 0;
    for (const PlacedInset& inset : line) {
        width += inset.kind->leastWidth;
    }
    return width;
}

std::vector<InsetLine> brokenIntoLines(const InsetLine& insets, double widthInEms) {
    std::vector<InsetLine> lines;
    for (const PlacedInset& inset : insets) {
        // If there must be several lines, the small insets stay together.
        const bool startsSmallOnes =
            !lines.empty() && lines.back().back().kind->showsMoment != inset.kind->showsMoment;
        if (lines.empty() || leastWidthOf(lines.back()) + inset.kind->leastWidth > widthInEms ||
            (startsSmallOnes && leastWidthOf(insets) > widthInEms)) {
            lines.emplace_back();
        }
        lines.back().push_back(inset);
    }
    return lines;
}

Scene sceneOfBaseline(Scene scene) {
    scene.timeline = std::exchange(scene.reference, {}).timeline;
    scene.selection = {};
    return scene;
}

void paintInset(QPainter& painter, const PlacedInset& inset, QRectF area) {
    const Sheet sheet(painter, *inset.scene);
    if (!inset.heading.isEmpty()) {
        const QRectF line(area.topLeft(), QSizeF(area.width(), sheet.lineHeight));
        sheet.ink.text(line, Qt::AlignLeft, inset.heading, sheet.theme.mutedText);
        area.setTop(line.bottom());
    }
    inset.kind->paint(sheet, area);
}

} // namespace

std::span<const InsetKind> insetKinds() {
    static constexpr std::array<InsetKind, 4> kinds{{
        {chipInsetKey, "Chip", 40, true,
         [](const Sheet& sheet, const QRectF& area) { paintChip(sheet, area, /*marksSm=*/false); }},
        {"sm", "One SM", 36, true, paintSm},
        {"limits", "Limits", 18, false, paintLimits},
        {"curve", "Occupancy curve", 20, false, paintOccupancyCurve},
    }};
    return kinds;
}

bool showsMoment(const InsetKeys& keys) {
    return std::ranges::any_of(
        insetKinds(), [&](const InsetKind& kind) { return kind.showsMoment && keys.contains(kind.key); });
}

void paintInsets(QPainter& painter, const Scene& scene, const InsetKeys& keys, const QRectF& area) {
    const Scene baseline = scene.hasBaseline() ? sceneOfBaseline(scene) : Scene();
    InsetLine insets;
    for (const InsetKind& kind : insetKinds()) {
        if (keys.contains(kind.key) && baseline.timeline) {
            insets.push_back({&kind, &baseline, "Baseline"});
            insets.push_back({&kind, &scene, "Current"});
        } else if (keys.contains(kind.key)) {
            insets.push_back({&kind, &scene, {}});
        }
    }
    const double em = scene.fontPixels;
    const QSizeF gap(2 * em, em);
    const std::vector<InsetLine> lines = brokenIntoLines(insets, area.width() / em);
    const double pitch = (area.height() + gap.height()) / static_cast<double>(lines.size());
    if (pitch < (baseline.timeline ? 11.5 : 10) * em) {
        fail(ErrorKind::usage,
             "The panels do not fit this figure. Choose fewer, a larger figure or smaller text.");
    }
    QPointF corner = area.topLeft();
    for (const InsetLine& line : lines) {
        for (const PlacedInset& inset : line) {
            const double width = (area.width() + gap.width()) * inset.kind->leastWidth / leastWidthOf(line);
            paintInset(painter, inset, QRectF(corner, QSizeF(width, pitch) - gap).toRect());
            corner.rx() += width;
        }
        corner = {area.left(), corner.y() + pitch};
    }
}

} // namespace smscope
