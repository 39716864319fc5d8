#include "app/ui/knobs/limiter_bars.h"

#include "app/support/text.h"
#include "app/support/theme/theme.h"
#include "core/base/units.h"
#include "core/text/resource_text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace smscope {
namespace {

int limiterRowHeight(const QFont& font) {
    return 7 * QFontInfo(font).pixelSize() / 5;
}

QString resourceAmount(Resource resource, int amount, const Architecture& arch) {
    switch (resource) {
    case Resource::shared_memory:
        return toQt(resource_amount_text(resource, amount, arch)) + " of " + toQt(words_for(arch).smem);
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
    std::vector<LimitBar> bars = limitBarsOf(occupancy, arch);
    QStringList spoken;
    m_accounts.clear();
    for (const LimitBar& bar : bars) {
        spoken << bar.label + ": " + QString::number(bar.limit);
        m_accounts << resourceAccount(bar.resource, occupancy.use(bar.resource), arch);
    }
    if (bars != m_bars) {
        m_bars = std::move(bars);
        setAccessibleName(spoken.join(", "));
        setFixedHeight(limiterRowHeight(font()) * static_cast<int>(m_bars.size()));
        update();
    }
}

bool LimiterBars::event(QEvent* event) {
    if (event->type() == QEvent::FontChange) {
        setFixedHeight(limiterRowHeight(font()) * static_cast<int>(m_bars.size()));
    }
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    if (const int row = help->pos().y() / limiterRowHeight(font()); row < m_accounts.size()) {
        QToolTip::showText(help->globalPos(), plainToolTip(m_accounts[row]), this);
    }
    return true;
}

void LimiterBars::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintLimitBars(Ink(painter, fontInfo().pixelSize()), currentTheme(), rect(), m_bars);
}

} // namespace smscope
