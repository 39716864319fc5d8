#pragma once

#include "core/scenario/knobs.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;

namespace smscope {

class TickSlider;

/// One knob: a slider with its exact number, a check box or a list. Its objectName() is "knob:KEY".
class KnobRow : public QWidget {
    Q_OBJECT

public:
    explicit KnobRow(const Knob& knob);

    /// Whether this row's controls suit `knob`.
    [[nodiscard]] bool suits(const Knob& knob) const;
    void setKnob(const Knob& knob, const std::vector<double>& ticks);
    /// Puts `widget` between the label and the field.
    void addBesideLabel(QWidget* widget);
    [[nodiscard]] const Knob& knob() const { return m_knob; }
    /// The value at each position of the slider.
    [[nodiscard]] const std::vector<double>& stops() const { return m_stops; }
    /// The slider's position that is nearest to `value`.
    [[nodiscard]] int positionOf(double value) const;

Q_SIGNALS:
    /// `continuesDrag` is set for every change of one drag but its first.
    void turned(const QString& text, bool continuesDrag);
    void touched();
    /// Enter or Esc was pressed in the field, which has no more need of the keyboard.
    void finished();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void addSlider();
    void turnTo(double value, bool continuesDrag);
    void showNumber(const std::vector<double>& ticks);
    void commitField();
    bool handleKey(const QObject* watched, int key);

    Knob m_knob;
    std::vector<double> m_stops;
    std::vector<double> m_ticks;
    bool m_dragMoved = false;

    QHBoxLayout* m_line = nullptr;
    QLabel* m_label = nullptr;
    QLineEdit* m_field = nullptr;
    TickSlider* m_slider = nullptr;
    QCheckBox* m_check = nullptr;
    QComboBox* m_list = nullptr;
};

} // namespace smscope
