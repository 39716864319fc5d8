#include "app/paint/moment/limit_bars.h"

#include "app/support/text.h"

#include <algorithm>
#include <cmath>

namespace smscope {

std::vector<LimitBar> limitBarsOf(const Occupancy& occupancy, const Architecture& arch) {
    std::vector<LimitBar> bars;
    for (const Resource resource : all_resources) {
        if (const std::optional<int> limit = occupancy.use(resource).limit) {
            bars.push_back({.resource = resource,
                            .label = capitalized(label_of(resource, arch)),
                            .limit = *limit,
                            .limiting = *limit == occupancy.blocks_per_sm && occupancy.fraction() < 1});
        }
    }
    std::ranges::stable_sort(bars, {}, &LimitBar::limit);
    return bars;
}

void paintLimitBars(const Ink& ink, const Theme& theme, const QRectF& area,
                    const std::vector<LimitBar>& bars) {
    if (bars.empty()) {
        return;
    }
    double labelWidth = 0;
    for (const LimitBar& bar : bars) {
        labelWidth = std::max(labelWidth, std::round(ink.widthOf(bar.label) + 0.8 * ink.fontPixels()));
    }
    // A resource that is hardly used must not flatten the bars that matter.
    const int fullScale = std::clamp(bars.back().limit, 1, std::max(32, bars.front().limit));
    const double room = area.width() - labelWidth - ink.widthOf("0000");
    QRectF row(area.topLeft(), QSizeF(area.width(), area.height() / static_cast<double>(bars.size())));
    const double inset = std::round(0.22 * row.height());
    for (const LimitBar& bar : bars) {
        const double length = std::max(2.0, room * std::min(bar.limit, fullScale) / fullScale);
        ink.fill({row.left() + labelWidth, row.top() + inset, length, row.height() - 2 * inset},
                 bar.limiting ? theme.warning : theme.neutral);
        ink.text(row, Qt::AlignLeft, bar.label, theme.text);
        ink.text(row, Qt::AlignRight, QString::number(bar.limit), theme.text);
        row.translate(0, row.height());
    }
}

} // namespace smscope
