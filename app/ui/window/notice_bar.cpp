#include "app/ui/window/notice_bar.h"

#include "app/support/theme/theme.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/link_button.h"

#include <QFontDatabase>
#include <QPainter>
#include <QPlainTextEdit>
#include <QVBoxLayout>

namespace smscope {

NoticeBar::NoticeBar(Notices& notices)
    : m_notices(notices), m_text(makeParagraph({})), m_details(new QPlainTextEdit),
      m_action(new QPushButton) {
    setObjectName("notice");
    m_action->setObjectName("noticeAction");
    m_details->setReadOnly(true);
    m_details->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_details->setFixedHeight(110);
    m_details->setTabChangesFocus(true);
    QPushButton* close = makeLink("Dismiss");
    auto* line = new QHBoxLayout;
    line->setSpacing(12);
    line->addWidget(m_text, 1);
    line->addWidget(m_action);
    line->addWidget(close);
    QVBoxLayout* column = makeColumn(this, 6);
    column->setContentsMargins(12, 8, 12, 8);
    column->addLayout(line);
    column->addWidget(m_details);
    connect(close, &QPushButton::clicked, &notices, &Notices::dismiss);
    connect(m_action, &QPushButton::clicked, &notices, &Notices::accept);
    connect(&notices, &Notices::changed, this, &NoticeBar::refresh);
    refresh();
}

void NoticeBar::refresh() {
    const Notice& notice = m_notices.current();
    const QString text = notice.text.trimmed();
    const QString details = text.section('\n', 1);
    m_text->setText(text.section('\n', 0, 0));
    m_details->setPlainText(details);
    m_details->setVisible(!details.isEmpty());
    setLiteralText(m_action, notice.actionText);
    m_action->setVisible(static_cast<bool>(notice.action));
    setVisible(!text.isEmpty());
    update();
}

void NoticeBar::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    const Tone tone = m_notices.current().tone;
    const QColor color = tone == Tone::plain ? theme.accent : toneColor(tone);
    QPainter painter(this);
    painter.fillRect(rect(), theme.tint(color, 0.12));
    painter.fillRect(0, 0, 3, height(), color);
}

} // namespace smscope
