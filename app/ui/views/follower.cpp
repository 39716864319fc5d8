#include "app/ui/views/follower.h"

#include "app/paint/scene/labels.h"
#include "app/support/text.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "core/base/text.h"

#include <QBoxLayout>
#include <QKeyEvent>

namespace smscope {

ViewFollower::ViewFollower(TimelineView* view, QWidget* widget, std::function<void()> refresh)
    : QObject(widget), m_widget(*widget), m_refresh(std::move(refresh)) {
    for (const auto signal : {&TimelineView::timelineChanged, &TimelineView::selectionChanged,
                              &TimelineView::scopeChanged, &TimelineView::optionsChanged}) {
        connect(view, signal, this, &ViewFollower::changed);
    }
    widget->installEventFilter(this);
}

bool ViewFollower::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::PaletteChange || (event->type() == QEvent::Show && m_stale)) {
        changed();
    }
    return false;
}

void ViewFollower::changed() {
    m_stale = !m_widget.isVisible();
    if (!m_stale) {
        m_refresh();
    }
}

void fillWithFollower(QWidget* panel, QWidget* content, TimelineView* view, std::function<void()> refresh) {
    auto* layout = new QVBoxLayout(panel);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(content);
    panel->setFocusProxy(content);
    new ViewFollower(view, panel, std::move(refresh));
}

bool ofOneTrace(const TimelinePtr& a, const TimelinePtr& b) {
    return a && b && a->shared_trace() == b->shared_trace();
}

std::vector<std::string> searchWords(const QString& text) {
    std::vector<std::string> words;
    for (const QString& word : text.split(' ', Qt::SkipEmptyParts)) {
        words.push_back(to_lower(word.toStdString()));
    }
    return words;
}

QPoint arrowStep(const QKeyEvent& event) {
    switch (event.key()) {
    case Qt::Key_Left:
        return {-1, 0};
    case Qt::Key_Right:
        return {1, 0};
    case Qt::Key_Up:
        return {0, -1};
    case Qt::Key_Down:
        return {0, 1};
    default:
        return {};
    }
}

std::optional<size_t> launchInFocus(const Scene& scene) {
    if (!scene.timeline || scene.selection.launch) {
        return scene.selection.launch;
    }
    const std::vector<LaunchSummary>& launches = scene.timeline->launches();
    std::optional<size_t> longest;
    for (size_t i = 0; i < launches.size(); ++i) {
        const bool isLonger = !longest || launches[i].time.length() > launches[*longest].time.length();
        if (isLonger && !scene.timeline->blocks(i).empty()) {
            longest = i;
        }
    }
    return longest;
}

QString launchCaption(const Trace& trace, LaunchIndex launch) {
    const LaunchTrace& its = trace.launches[launch];
    QString caption = plainText(its.name);
    if (its.source != Source::measured) {
        caption += " (" + toQt(to_string(its.source)) + ')';
    }
    return caption;
}

QString noBlocksMessage(const Scene& scene) {
    if (!scene.timeline) {
        return {};
    }
    const QString blocks = plainText(wordsOf(*scene.timeline).block) + 's';
    return scene.selection.launch ? QStringLiteral("The trace has no %1 for this launch.").arg(blocks)
                                  : QStringLiteral("Select a launch to see its %1.").arg(blocks);
}

} // namespace smscope
