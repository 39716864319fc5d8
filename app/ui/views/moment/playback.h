#pragma once

#include "app/paint/scene/scene.h"

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>

namespace smscope {

class TimelineView;

/// Moves a TimelineView's time cursor: steadily, or from one start or end of a block to the next.
class Playback : public QObject {
    Q_OBJECT

public:
    /// Whose blocks a step looks at.
    enum class Reach { sm, chip };

    Playback(TimelineView& view, QObject* parent);

    [[nodiscard]] bool isPlaying() const { return m_timer.isActive(); }
    /// Plays on from where the user left the cursor, or else from the start of the view.
    void setPlaying(bool playing);
    /// At 1, the cursor crosses the time in view in playingSeconds, so zooming in slows it down.
    [[nodiscard]] double speed() const { return m_speed; }
    void setSpeed(double speed) { m_speed = speed; }
    /// Plays for that long at once. It pauses at the end of the trace.
    void advance(double seconds);
    /// Pauses, and goes to the next start or end; to the one before if `direction` is negative.
    void step(int direction, Reach reach);

    /// While a view of the moment is on screen there is always a cursor. Until the user moves it, it stays on
    /// the first wave of the chosen launch, however the knobs turn.
    void setWatched(bool watched);

Q_SIGNALS:
    void playingChanged();

private:
    void followTimeline();
    void followSelection();
    void noteCursor();
    void placeCursor();
    void moveCursor(double time);

    TimelineView& m_view;
    QTimer m_timer;
    QElapsedTimer m_clock;
    double m_speed = 1;
    bool m_watched = false;
    std::optional<TimeCursor> m_placed;  ///< By placeCursor(). Empty once the cursor is the user's.
    std::optional<LaunchIndex> m_launch; ///< The selected one.
};

} // namespace smscope
