#pragma once

#include "app/model/notices.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace smscope {

/// Shows the current notice above the picture, and hides while there is none.
class NoticeBar : public QWidget {
public:
    explicit NoticeBar(Notices& notices);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();

    Notices& m_notices;
    QLabel* m_text;
    QPlainTextEdit* m_details;
    QPushButton* m_action;
};

} // namespace smscope
