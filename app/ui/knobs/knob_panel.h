#pragma once

#include "core/scenario/knobs.h"

#include <QWidget>

class QCheckBox;
class QPushButton;
class QVBoxLayout;

namespace smscope {

class KnobRow;

/// A row for each knob of one launch, with the rarer ones folded under "More".
class KnobPanel : public QWidget {
    Q_OBJECT

public:
    KnobPanel();

    /// `shape` places the ticks; without it there are none.
    void setKnobs(const std::vector<Knob>& knobs, const Device& device,
                  const std::optional<BlockShape>& shape);
    /// Null when the launch has no such knob.
    [[nodiscard]] KnobRow* row(std::string_view key) const;
    [[nodiscard]] const std::vector<KnobRow*>& rows() const { return m_rows; }
    [[nodiscard]] bool showsMore() const;
    void showMore(bool show);
    void setRowSpacing(int pixels);
    /// Ticks the box beside the grid; empty hides it, for a launch that has no such choice.
    void showKeepsWork(std::optional<bool> keeps);

Q_SIGNALS:
    void turned(const QString& key, const QString& text, bool continuesDrag);
    void touched(const QString& key);
    /// See KnobRow::finished().
    void finished();
    void keepsWorkToggled(bool keeps);

private:
    void arrangeRows(const std::vector<Knob>& knobs);
    void labelMoreLink();
    QCheckBox* makeWorkLock();

    std::vector<KnobRow*> m_rows;
    QVBoxLayout* m_common;
    QPushButton* m_moreLink;
    QWidget* m_more;
    QVBoxLayout* m_advanced;
};

} // namespace smscope
