#include "app/ui/views/moment/playback_bar.h"

#include "app/support/theme/theme.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QPainter>
#include <QPushButton>

#include <algorithm>

namespace smscope {
namespace {

/// Shows a media player's sign, in the theme's colour.
class TransportButton : public QPushButton {
public:
    enum class Sign { back, play, forward };

    TransportButton(Sign sign, const char* name, const QString& help) : m_sign(sign) {
        setObjectName(name);
        setToolTip(help);
        setAccessibleName(help);
        setFocusPolicy(Qt::TabFocus);
        setFixedSize(sign == Sign::play ? 36 : 26, 22);
        setCheckable(sign == Sign::play);
        setAutoRepeat(sign != Sign::play);
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        QPushButton::paintEvent(event);
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(m_sign == Sign::play ? currentTheme().accent : currentTheme().text);
        painter.translate(QRectF(rect()).center());
        painter.scale(m_sign == Sign::back ? -1 : 1, 1);
        if (isChecked()) {
            painter.drawRects(QList<QRectF>{{-4, -5, 3, 10}, {1, -5, 3, 10}});
        } else if (m_sign == Sign::play) {
            painter.drawPolygon(QPolygonF(QList<QPointF>{{-4, -6}, {6, 0}, {-4, 6}}));
        } else {
            painter.drawPolygon(QPolygonF(QList<QPointF>{{-4, -4}, {2, 0}, {-4, 4}}));
            painter.drawRect(QRectF(2, -4, 2, 8));
        }
    }

private:
    Sign m_sign;
};

} // namespace

PlaybackBar::PlaybackBar(Playback& playback) : m_speeds(new QComboBox) {
    using Sign = TransportButton::Sign;
    auto* back = new TransportButton(Sign::back, "stepBack", "Go to the previous start or end (J)");
    auto* play = new TransportButton(Sign::play, "play", "Play or pause (K)");
    auto* forward = new TransportButton(Sign::forward, "stepForward", "Go to the next start or end (L)");
    for (const double speed : {0.1, 0.25, 0.5, 1.0, 2.0, 4.0}) {
        m_speeds->addItem(QString::number(speed) + QChar(0xd7), speed);
    }
    m_speeds->setCurrentIndex(m_speeds->findData(playback.speed()));
    m_speeds->setObjectName("speed");
    m_speeds->setAccessibleName("Speed");
    m_speeds->setToolTip("The speed of playing. Zooming in slows it too.");
    m_speeds->setFocusPolicy(Qt::TabFocus);
    m_speeds->setFont(uiFont(12));
    m_speeds->setFixedHeight(22);

    auto* line = new QHBoxLayout(this);
    line->setContentsMargins({});
    line->setSpacing(3);
    for (QWidget* part : QWidgetList{back, play, forward, m_speeds}) {
        line->addWidget(part);
    }
    connect(back, &QPushButton::clicked, this, [this] { Q_EMIT stepAsked(-1); });
    connect(forward, &QPushButton::clicked, this, [this] { Q_EMIT stepAsked(1); });
    connect(play, &QPushButton::clicked, &playback, &Playback::setPlaying);
    connect(&playback, &Playback::playingChanged, play,
            [play, &playback] { play->setChecked(playback.isPlaying()); });
    connect(m_speeds, &QComboBox::currentIndexChanged, &playback,
            [this, &playback] { playback.setSpeed(m_speeds->currentData().toDouble()); });
}

void PlaybackBar::changeSpeed(int direction) {
    m_speeds->setCurrentIndex(std::clamp(m_speeds->currentIndex() + direction, 0, m_speeds->count() - 1));
}

} // namespace smscope
