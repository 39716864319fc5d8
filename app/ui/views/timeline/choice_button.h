#pragma once

#include <QToolButton>

namespace smscope {

/// Opens a menu of choices, and shows its title and the one chosen: "Colour: Launch". Short of room, it shows
/// the title alone.
class ChoiceButton : public QToolButton {
public:
    ChoiceButton(QString title, QMenu* choices, QWidget* parent);

    void setChosen(const QString& chosen);
    [[nodiscard]] QSize sizeHint() const override { return sizeFor(text()); }
    [[nodiscard]] QSize minimumSizeHint() const override { return sizeFor(m_title); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] QSize sizeFor(const QString& label) const;

    QString m_title;
};

} // namespace smscope
