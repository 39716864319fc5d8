#include "app/paint/moment/fit_pictures.h"

#include "app/paint/moment/limit_bars.h"
#include "app/paint/moment/viewpoint.h"
#include "app/paint/scene/labels.h"
#include "app/support/text.h"
#include "core/base/units.h"
#include "core/occupancy/clusters.h"
#include "core/scenario/advice.h"
#include "core/trace/launch_stats.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

struct LaunchFit {
    QString name; ///< With a colon; empty in a trace of one launch.
    Architecture arch;
    BlockShape shape;
    Occupancy fit;
};

std::optional<LaunchIndex> launchToFit(const Scene& scene) {
    const Timeline& timeline = *scene.timeline;
    std::optional<LaunchIndex> launch = scene.selection.launch;
    if (!launch && !timeline.rows().empty()) {
        const Vantage vantage = vantageOf(scene);
        launch = sm_moment(timeline, vantage.row, vantage.time).subject;
    }
    return launch ? launch : timeline.longest_launch();
}

/// Empty, once the area says why, if the trace does not tell.
std::optional<LaunchFit> fitToPaint(const Sheet& sheet, const QRectF& area) {
    const Trace& trace = sheet.scene.timeline->trace();
    const std::optional<LaunchIndex> index = launchToFit(sheet.scene);
    const std::optional<Occupancy> fit =
        index ? explained_theory_of(trace, trace.launches[*index]) : std::nullopt;
    if (!fit) {
        sheet.ink.text(area, Qt::AlignHCenter, "Occupancy is unknown.", sheet.theme.mutedText);
        return std::nullopt;
    }
    const LaunchTrace& launch = trace.launches[*index];
    BlockShape asked = *launch.shape;
    asked.smem_config.reset();
    return LaunchFit{.name = trace.launches.size() > 1 ? launchLabel(launch).left(24) + ": " : QString(),
                     .arch = architecture_for_cluster(trace.devices[static_cast<size_t>(launch.device)].arch,
                                                      launch.cluster),
                     .shape = asked,
                     .fit = *fit};
}

/// Maps a knob's values and occupancies into a rectangle.
struct CurvePlot {
    QRectF rect;
    double last = 1;

    [[nodiscard]] QPointF at(double value, double occupancy) const {
        return {rect.left() + std::min(value / last, 1.0) * rect.width(),
                rect.bottom() - occupancy * rect.height()};
    }
};

void paintCurveAxes(const Sheet& sheet, const CurvePlot& plot, bool countsBytes) {
    const double em = sheet.em;
    for (const double occupancy : {0.0, 0.5, 1.0}) {
        const QPointF left = plot.at(0, occupancy);
        sheet.ink.fill({left, QSizeF(plot.rect.width(), 1)}, sheet.theme.border);
        sheet.ink.text({left - QPointF(3.4 * em, em), QSizeF(3 * em, 2 * em)}, Qt::AlignRight,
                       toQt(format_percent(occupancy)), sheet.theme.mutedText, Ink::small);
    }
    const double stride = std::max(1.0, std::exp2(std::ceil(std::log2(plot.last / 4))));
    for (int i = 0; i * stride <= plot.last; ++i) {
        const QPointF foot = plot.at(i * stride, 0);
        const QString label =
            countsBytes ? toQt(format_bytes(std::llround(i * stride))) : QString::number(i * stride);
        sheet.ink.fill({foot, QSizeF(1, 0.3 * em)}, sheet.theme.neutral);
        sheet.ink.text({foot + QPointF(-2.5 * em, 0.3 * em), QSizeF(5 * em, sheet.lineHeight)},
                       Qt::AlignHCenter, label, sheet.theme.mutedText, Ink::small);
    }
}

} // namespace

void paintLimits(const Sheet& sheet, const QRectF& area) {
    const std::optional<LaunchFit> launch = fitToPaint(sheet, area);
    if (!launch) {
        return;
    }
    const Words words = words_for(launch->arch);
    const std::string fact =
        fmt::format("Room for {} per {}.", format_count(launch->fit.blocks_per_sm, words.block), words.sm);
    QRectF rest = sheet.caption(
        area, {.fact = launch->name + toQt(fact), .reason = "Each resource alone would allow:"});
    const std::vector<LimitBar> bars = limitBarsOf(launch->fit, launch->arch);
    rest.setHeight(std::min(rest.height(), 3 * sheet.em * static_cast<double>(bars.size())));
    paintLimitBars(sheet.ink, sheet.theme, rest, bars);
}

void paintOccupancyCurve(const Sheet& sheet, const QRectF& area) {
    const std::optional<LaunchFit> launch = fitToPaint(sheet, area);
    if (!launch) {
        return;
    }
    const KnobSpec& knob = knob_that_limits(launch->fit);
    const std::vector<CurvePoint> curve = occupancy_curve(launch->arch, launch->shape, knob.key);
    const QRectF rest = sheet.caption(
        area, {.fact = launch->name + toQt(format_percent(launch->fit.fraction())) + " occupancy, in theory.",
               .reason = "By " + toQt(in_words_of(launch->arch, knob.label)) + ':'});
    if (curve.empty()) {
        return;
    }
    const double em = sheet.em;
    const CurvePlot plot{rest.adjusted(3.4 * em, 0.6 * em, -1.5 * em, -1.8 * em).toRect(),
                         std::max(1.0, static_cast<double>(curve.back().value))};
    paintCurveAxes(sheet, plot, knob.field.kind == KnobKind::bytes);

    QPolygonF steps;
    for (const CurvePoint& point : curve) {
        const QPointF corner = plot.at(point.value, point.occupancy);
        if (!steps.isEmpty()) {
            steps << QPointF(corner.x(), steps.back().y());
        }
        steps << corner;
    }
    QPainter& painter = sheet.painter;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(sheet.theme.accent, em / 7));
    painter.drawPolyline(steps);
    painter.setPen(sheet.theme.background);
    painter.setBrush(sheet.theme.warning);
    painter.drawEllipse(plot.at(knob.occupancy->get(launch->shape), launch->fit.fraction()), 0.42 * em,
                        0.42 * em);
    painter.restore();
}

} // namespace smscope
