#include "app/ui/window/activity_bar.h"

#include "app/support/widgets/labels.h"
#include "app/support/widgets/link_button.h"
#include "app/support/workers.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QProgressBar>

namespace smscope {
namespace {

QString activityText(const Worker::Activity& activity) {
    const bool stageSaysMore = !activity.title.startsWith(activity.stage);
    return stageSaysMore ? activity.title + ": " + activity.stage : activity.title;
}

} // namespace

ActivityBar::ActivityBar(Workers& workers, QWidget* parent)
    : m_workers(workers), m_text(new ElidedLabel), m_progress(new QProgressBar),
      m_cancel(makeLink("Cancel")) {
    setParent(parent);
    parent->installEventFilter(this);
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(120, 8);
    m_cancel->setObjectName("cancelActivity");
    auto* line = new QHBoxLayout(this);
    line->setContentsMargins(14, 9, 14, 9);
    line->setSpacing(12);
    line->addWidget(m_text, 1);
    line->addWidget(m_progress);
    line->addWidget(m_cancel);
    hide();
    m_pollTimer.setInterval(100);
    m_messageTimer.setInterval(4000);
    m_messageTimer.setSingleShot(true);
    connect(m_cancel, &QPushButton::clicked, this, &ActivityBar::cancel);
    connect(&m_pollTimer, &QTimer::timeout, this, &ActivityBar::poll);
    connect(&m_messageTimer, &QTimer::timeout, this, &ActivityBar::poll);
    connect(&workers, &Workers::submitted, this, [this] {
        if (!m_pollTimer.isActive()) {
            m_pollTimer.start();
        }
    });
}

void ActivityBar::tell(const QString& message) {
    m_message = message;
    m_messageTimer.start();
    poll();
}

void ActivityBar::cancel() {
    if (m_shown) {
        Q_EMIT cancelAsked(*m_shown);
        poll();
    }
}

bool ActivityBar::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize) {
        place();
    }
    return false;
}

void ActivityBar::poll() {
    constexpr int steps = 1000;
    m_shown = m_workers.noticeable();
    const auto activity = m_shown ? m_shown->activity() : std::nullopt;
    m_text->setText(activity ? activityText(*activity) : m_message);
    m_progress->setVisible(activity.has_value());
    m_cancel->setVisible(activity.has_value());
    if (activity) {
        m_progress->setMaximum(activity->fraction < 0 ? 0 : steps);
        m_progress->setValue(static_cast<int>(activity->fraction * steps));
    }
    place();
    setVisible(activity || m_messageTimer.isActive());
    if (!m_workers.busy()) {
        m_pollTimer.stop();
    }
}

void ActivityBar::place() {
    // Work has one width, so that Cancel stays under the pointer as the text changes.
    constexpr int workWidth = 500;
    const QSize room = parentWidget()->size();
    resize(std::min(showsWork() ? workWidth : sizeHint().width(), room.width() - 24), sizeHint().height());
    move((room.width() - width()) / 2, room.height() - height() - 32);
    raise();
}

} // namespace smscope
