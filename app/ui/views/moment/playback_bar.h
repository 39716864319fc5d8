#pragma once

#include "app/ui/views/moment/playback.h"

#include <QWidget>

class QComboBox;

namespace smscope {

/// The buttons that play, pause and step, and the choice of speed.
class PlaybackBar : public QWidget {
    Q_OBJECT

public:
    explicit PlaybackBar(Playback& playback);

    /// Chooses the next faster speed, or the next slower if `direction` is negative.
    void changeSpeed(int direction);

Q_SIGNALS:
    void stepAsked(int direction);

private:
    QComboBox* m_speeds;
};

} // namespace smscope
