#include "app/ui/window/source_badge.h"

#include "app/support/text.h"
#include "app/support/theme/theme.h"

#include <QPainter>

#include <array>

namespace smscope {

SourceBadge::SourceBadge() {
    setObjectName("source");
    setFont(uiFont(defaultFontPixels, QFont::DemiBold));
    setFixedSize(fontMetrics().horizontalAdvance("Estimated") + 26, 26);
}

void SourceBadge::setSource(Source source) {
    constexpr std::array meanings{
        "This picture was measured on real hardware.",
        "This picture is the model's prediction; nothing was measured.",
        "Part of this picture was measured, and the rest is inferred. The summary says which."};
    m_source = source;
    setText(capitalized(to_string(source)));
    setToolTip(meanings.at(static_cast<size_t>(source)));
}

void SourceBadge::paintEvent(QPaintEvent* /*event*/) {
    if (text().isEmpty()) {
        return;
    }
    const QColor color = currentTheme().sourceColor(m_source);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(currentTheme().tint(color, 0.16));
    painter.drawRoundedRect(rect(), height() / 2.0, height() / 2.0);
    painter.setPen(color);
    painter.drawText(rect(), Qt::AlignCenter, text());
}

} // namespace smscope
