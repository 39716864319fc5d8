#include "app/ui/window/source_badge.h"

#include "app/support/text.h"
#include "app/support/theme/theme.h"
#include "core/base/note_codes.h"
#include "core/run/way_to_run.h"

#include <QPainter>

#include <algorithm>

namespace smscope {
namespace {

QString meaningOf(Source source) {
    switch (source) {
    case Source::measured:
        return "This picture was measured on real hardware.";
    case Source::simulated:
        return "This picture is the model's prediction; nothing was measured.";
    case Source::estimated:
        return "Part of this picture was measured, and the rest is inferred. The summary says which.";
    case Source::unknown:
        break;
    }
    return "This trace has no launches, and so does not tell how it was made.";
}

} // namespace

SourceBadge::SourceBadge() {
    setObjectName("source");
    setFont(uiFont(defaultFontPixels, QFont::DemiBold));
    fitText();
}

void SourceBadge::describe(const Timeline& picture) {
    m_source = picture.source();
    // An imported profile is estimated too, so the source alone would not show that its knobs were turned.
    if (is_what_if(picture.trace())) {
        setText(capitalized(to_string(m_source)) + " what-if");
        setToolTip("This never ran: it is the model's replay of measured blocks, with other knobs.");
    } else if (std::ranges::count(picture.trace().notes, NoteCode::shipped_recording, &Note::code) > 0) {
        setText("Recorded");
        setToolTip(plainToolTip("This picture was measured on an " +
                                plainText(picture.trace().devices.at(0).name) +
                                " at these very settings, and ships with the example."));
    } else {
        setText(capitalized(to_string(m_source)));
        setToolTip(meaningOf(m_source));
    }
    fitText();
}

/// The three plain sources get one width, so that the controls beside the badge stay put.
void SourceBadge::fitText() {
    const int textWidth =
        std::max(fontMetrics().horizontalAdvance("Estimated"), fontMetrics().horizontalAdvance(text()));
    setFixedSize(textWidth + 26, 26);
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
