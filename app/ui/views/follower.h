#pragma once

#include "app/paint/scene/scene.h"

#include <QObject>
#include <QPoint>

class QKeyEvent;

namespace smscope {

class TimelineView;

/// Keeps a widget in step with a TimelineView, and puts the work off for as long as the widget is hidden.
class ViewFollower : public QObject {
public:
    /// `refresh` runs when the timeline, the selection, the scope, the options or the theme may have changed.
    ViewFollower(TimelineView* view, QWidget* widget, std::function<void()> refresh);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void changed();

    QWidget& m_widget;
    std::function<void()> m_refresh;
    bool m_stale = true;
};

/// Fills `panel` with `content`, which gets its focus, and calls `refresh` as a ViewFollower does.
void fillWithFollower(QWidget* panel, QWidget* content, TimelineView* view, std::function<void()> refresh);

/// False if either is null.
bool ofOneTrace(const TimelinePtr& a, const TimelinePtr& b);

/// The words of a search field, in lower case.
std::vector<std::string> searchWords(const QString& text);

/// One step of the arrow keys; null for any other key.
QPoint arrowStep(const QKeyEvent& event);

/// The selected launch, or else the longest that has blocks.
std::optional<size_t> launchInFocus(const Scene& scene);
/// The launch's name, with its source unless that is plain measurement.
QString launchCaption(const Trace& trace, LaunchIndex launch);
/// Why a view of the blocks of launchInFocus() is empty.
QString noBlocksMessage(const Scene& scene);

} // namespace smscope
