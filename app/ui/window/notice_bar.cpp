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

NoticeBar::NoticeBar() : m_text(makeParagraph({})), m_details(new QPlainTextEdit), m_action(new QPushButton) {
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
    connect(close, &QPushButton::clicked, this, &NoticeBar::dismiss);
    connect(m_action, &QPushButton::clicked, this, [this] {
        const std::function<void()> action = m_notice.action;
        dismiss();
        action();
    });
    hide();
}

void NoticeBar::post(Notice notice) {
    m_notice = std::move(notice);
    const QString details = m_notice.text.trimmed().section('\n', 1);
    m_text->setText(m_notice.text.trimmed().section('\n', 0, 0));
    m_details->setPlainText(details);
    m_details->setVisible(!details.isEmpty());
    setLiteralText(m_action, m_notice.actionText);
    m_action->setVisible(static_cast<bool>(m_notice.action));
    update();
    show();
}

void NoticeBar::dismiss() {
    m_notice = {};
    hide();
}

void NoticeBar::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    const QColor color = m_notice.tone == Tone::plain ? theme.accent : toneColor(m_notice.tone);
    QPainter painter(this);
    painter.fillRect(rect(), theme.tint(color, 0.12));
    painter.fillRect(0, 0, 3, height(), color);
}

} // namespace smscope
