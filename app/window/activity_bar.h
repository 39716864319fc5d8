#pragma once

#include <QPointer>
#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace smscope {

class Worker;
class Workers;

/// Shows the background work that takes long enough to notice, and lets the user cancel it.
class ActivityBar : public QWidget {
    Q_OBJECT

public:
    explicit ActivityBar(Workers& workers);
    /// Cancels the work that is shown, if any.
    void cancel();

Q_SIGNALS:
    void cancelled(const QString& what);

private:
    void poll();

    Workers& m_workers;
    QPointer<Worker> m_shown;
    QTimer m_timer;
    QLabel* m_text;
    QProgressBar* m_progress;
};

} // namespace smscope
