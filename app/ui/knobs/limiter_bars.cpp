#include "app/ui/knobs/limiter_bars.h"

#include "app/support/text.h"
#include "app/support/theme/theme.h"
#include "core/base/units.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace smscope {
namespace {

constexpr int limiterRowHeight = 18;

QString resourceAmount(Resource resource, int amount, const Architecture& arch) {
    switch (resource) {
    case Resource::shared_memory:
        return toQt(format_bytes(amount)) + " of " + toQt(words_for(arch).smem);
    case Resource::warps:
        return toQt(format_count(amount, words_for(arch).thread));
    default:
        return toQt(format_count(amount) + ' ' + label_of(resource, arch));
    }
}

QString resourceAccount(Resource resource, const ResourceUse& use, const Architecture& arch) {
    const Words words = words_for(arch);
    if (resource == Resource::blocks) {
        return QString("One %1 tracks at most %2.")
            .arg(toQt(words.sm), toQt(format_count(*use.limit, words.block)));
    }
    return QString("A %1 asks for %2 and is given %3. The %4 has %5.")
        .arg(toQt(words.block), resourceAmount(resource, use.asked, arch), toQt(format_count(use.granted)),
             toQt(words.sm), toQt(format_count(use.pool)));
}

} // namespace

QString roundingWaste(const Occupancy& occupancy, const Architecture& arch) {
    QStringList wasted;
    for (const Resource resource : {Resource::warps, Resource::registers, Resource::shared_memory}) {
        if (const ResourceUse& use = occupancy.use(resource); use.asked > 0 && use.granted > use.asked) {
            wasted << resourceAmount(resource, use.granted - use.asked, arch);
        }
    }
    if (wasted.isEmpty()) {
        return {};
    }
    const bool reserves = arch.smem_reserved > 0 && occupancy.use(Resource::shared_memory).asked > 0;
    return QString("%1 %2 a %3.")
        .arg(reserves ? "Rounding and reserves waste" : "Rounding wastes", wasted.join(" and "),
             toQt(words_for(arch).block));
}

void LimiterBars::setOccupancy(const Occupancy& occupancy, const Architecture& arch) {
    std::vector<Bar> bars;
    QStringList spoken;
    for (const Resource resource : all_resources) {
        if (const ResourceUse& use = occupancy.use(resource); use.limit) {
            bars.push_back({capitalized(label_of(resource, arch)), *use.limit,
                            *use.limit == occupancy.blocks_per_sm && occupancy.fraction() < 1,
                            resourceAccount(resource, use, arch)});
            spoken << bars.back().label + ": " + QString::number(*use.limit);
        }
    }
    std::ranges::stable_sort(bars, {}, &Bar::limit);
    if (bars != m_bars) {
        m_bars = std::move(bars);
        setAccessibleName(spoken.join(", "));
        setFixedHeight(limiterRowHeight * static_cast<int>(m_bars.size()));
        update();
    }
}

bool LimiterBars::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    if (const auto row = static_cast<size_t>(help->pos().y() / limiterRowHeight); row < m_bars.size()) {
        QToolTip::showText(help->globalPos(), plainToolTip(m_bars[row].account), this);
    }
    return true;
}

void LimiterBars::paintEvent(QPaintEvent* /*event*/) {
    if (m_bars.empty()) {
        return;
    }
    const Theme& theme = currentTheme();
    int labelWidth = 0;
    for (const Bar& bar : m_bars) {
        labelWidth = std::max(labelWidth, fontMetrics().horizontalAdvance(bar.label) + 10);
    }
    // A resource that is hardly used must not flatten the bars that matter.
    const int fullScale = std::clamp(m_bars.back().limit, 1, std::max(32, m_bars.front().limit));
    const double room = width() - labelWidth - fontMetrics().horizontalAdvance("0000");
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QRect row(0, 0, width(), limiterRowHeight);
    for (const Bar& bar : m_bars) {
        const double length = std::max(2.0, room * std::min(bar.limit, fullScale) / fullScale);
        painter.setPen(Qt::NoPen);
        painter.setBrush(bar.limiting ? theme.warning : theme.neutral);
        painter.drawRoundedRect(QRectF(labelWidth, row.top() + 4, length, limiterRowHeight - 8), 2, 2);
        painter.setPen(theme.text);
        painter.drawText(row, Qt::AlignLeft | Qt::AlignVCenter, bar.label);
        painter.drawText(row, Qt::AlignRight | Qt::AlignVCenter, QString::number(bar.limit));
        row.translate(0, limiterRowHeight);
    }
}

} // namespace smscope
