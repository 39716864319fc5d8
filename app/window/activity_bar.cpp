#include "app/window/activity_bar.h"

#include "app/panels/parts.h"
#include "app/window/worker.h"

#include <QHBoxLayout>
#include <QProgressBar>

namespace smscope {

ActivityBar::ActivityBar(Workers& workers)
    : m_workers(workers), m_text(new ElidedLabel), m_progress(new QProgressBar) {
    setObjectName("activity");
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(140, 8);
    QPushButton* stop = makeLink("Cancel");
    stop->setObjectName("cancelActivity");
    auto* line = new QHBoxLayout(this);
    line->setContentsMargins(0, 0, 10, 0);
    line->setSpacing(10);
    line->addWidget(m_text);
    line->addWidget(m_progress);
    line->addWidget(stop);
    hide();
    m_timer.setInterval(100);
    connect(stop, &QPushButton::clicked, this, &ActivityBar::cancel);
    connect(&m_timer, &QTimer::timeout, this, &ActivityBar::poll);
    connect(&workers, &Workers::submitted, this, [this] {
        if (!m_timer.isActive()) {
            m_timer.start();
        }
    });
}

void ActivityBar::cancel() {
    if (m_shown && m_shown->busy()) {
        const QString what = m_text->text();
        m_shown->cancelAll();
        poll();
        Q_EMIT cancelled(what);
    }
}

void ActivityBar::poll() {
    constexpr int steps = 1000;
    m_shown = m_workers.noticeable();
    const auto activity = m_shown ? m_shown->activity() : std::nullopt;
    setVisible(activity.has_value());
    if (activity) {
        m_text->setText(activity->text);
        m_progress->setMaximum(activity->fraction < 0 ? 0 : steps);
        m_progress->setValue(static_cast<int>(activity->fraction * steps));
    }
    if (!m_workers.busy()) {
        m_timer.stop();
    }
}

} // namespace smscope
