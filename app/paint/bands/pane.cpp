#include "app/paint/bands/pane.h"

#include "app/paint/scene/labels.h"
#include "app/support/text.h"

namespace smscope {
namespace {

/// An empty list stands for all SMs.
bool listsSm(const std::vector<int>& sms, int sm) {
    return sms.empty() || std::ranges::find(sms, sm) != sms.end();
}

} // namespace

Pane Pane::of(const Scene& scene, const Timeline& timeline, const std::vector<int>& sms) {
    Pane pane{.timeline = &timeline, .isReference = &timeline != scene.timeline.get()};
    const std::vector<Row>& all = timeline.rows();
    for (size_t i = 0; i < all.size(); ++i) {
        if (listsSm(sms, all[i].sm) && (pane.isReference || scene.scope.has_device(all[i].device))) {
            pane.rows.push_back(i);
        }
    }
    if (const RowOrder order = scene.options.rowOrder; order != RowOrder::sm) {
        // As unsigned, so that SMs of no group come last.
        std::ranges::stable_sort(pane.rows, {}, [&](size_t i) {
            return std::pair(all[i].device, static_cast<unsigned>(groupOf(all[i], order)));
        });
    }
    return pane;
}

QString roleOf(const Scene& scene, const Pane& pane) {
    if (!scene.reference.timeline) {
        return {};
    }
    const QString length = TimeFormat(scene).length(pane.timeline->time());
    const std::string_view source = to_string(pane.timeline->source());
    if (scene.hasBaseline()) {
        return QStringLiteral("%1 (%2), %3")
            .arg(pane.isReference ? "Baseline" : "Current", toQt(source), length);
    }
    if (!pane.isReference) {
        return capitalized(source) + ", " + length;
    }
    QString role = QStringLiteral("Predicted (%1), %2").arg(toQt(source), length);
    if (const std::optional<double> error = scene.reference.error) {
        role += QStringLiteral(", error %1%").arg(100 * *error, 0, 'f', *error < 0.01 ? 2 : 1);
    }
    return role;
}

bool paintGroupLabels(const Picture& picture, const Ink& ink, const Pane& pane, double top,
                      double rowHeight) {
    const Scene& scene = picture.scene();
    const Timeline& timeline = *pane.timeline;
    // A thread trace numbers its CUs by shader engine, so they are grouped in any order.
    const RowOrder order = records_are_warps(timeline.trace()) ? RowOrder::gpc : scene.options.rowOrder;
    const bool byDevice = timeline.devices().size() > 1;
    const auto groupAt = [&](size_t position) {
        return byDevice ? pane.rowAt(position).device : groupOf(pane.rowAt(position), order);
    };
    if (groupAt(0) == groupAt(pane.rows.size() - 1)) {
        return false;
    }
    const QRectF plot = pane.plot;
    const double em = scene.fontPixels;
    // A line parts GPUs across the plot. Between groups a tick is enough.
    const double ruleWidth = byDevice ? plot.width() + 0.5 * em : 0.5 * em;
    for (size_t first = 0, last = 0; first < pane.rows.size(); first = last) {
        const int group = groupAt(first);
        while (last < pane.rows.size() && groupAt(last) == group) {
            ++last;
        }
        const QRectF rows = plot & QRectF(plot.left(), top + rowHeight * static_cast<double>(first),
                                          plot.width(), rowHeight * static_cast<double>(last - first));
        const bool tooThinToPart =
            byDevice && rowHeight * static_cast<double>(last - first) < thinnestPartedGpu;
        if (rows.top() > plot.top() && !tooThinToPart) {
            ink.fill({plot.left() - 0.5 * em, rows.top(), ruleWidth, 1}, scene.theme.mutedText);
        }
        if (rows.height() >= 0.85 * em && group >= 0) {
            const QString label =
                byDevice ? deviceLabel(timeline.trace(), group) : groupLabel(timeline, order, group);
            ink.text(picture.gutter(rows), Qt::AlignRight, label, scene.theme.mutedText, Ink::small);
        }
    }
    return true;
}

void shadeRowsOf(const Finding& finding, const Pane& pane, const Ink& ink, const QColor& color,
                 const std::function<QRectF(size_t)>& rectAt) {
    const std::vector<LaunchSummary>& launches = pane.timeline->launches();
    const bool onOneDevice = finding.launch && *finding.launch < launches.size();
    const auto isNamed = [&](const Row& row) {
        return (!onOneDevice || row.device == launches[*finding.launch].device) &&
               listsSm(finding.sms, row.sm);
    };
    // Neighbours are tinted as one, so that no seams show between them.
    QRectF run;
    for (size_t position = 0; position < pane.rows.size(); ++position) {
        if (isNamed(pane.rowAt(position))) {
            run |= rectAt(position);
        } else {
            ink.fill(run & QRectF(pane.plot), color);
            run = {};
        }
    }
    ink.fill(run & QRectF(pane.plot), color);
}

} // namespace smscope
