#pragma once

#include "app/support/tone.h"

#include <QWidget>

#include <functional>

class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace smscope {

struct Notice {
    QString text; ///< Lines after the first, such as a compiler's, go in a box that scrolls.
    Tone tone = Tone::error;
    QString actionText;
    std::function<void()> action;
};

/// A message above the picture that blocks nothing.
class NoticeBar : public QWidget {
public:
    NoticeBar();

    void post(Notice notice);
    void dismiss();
    /// Its text is empty while nothing is shown.
    [[nodiscard]] const Notice& notice() const { return m_notice; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Notice m_notice;
    QLabel* m_text;
    QPlainTextEdit* m_details;
    QPushButton* m_action;
};

} // namespace smscope
