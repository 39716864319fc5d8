#pragma once

#include "core/run/sweep/sweep.h"

#include <QWidget>

namespace smscope {

/// A sweep's chart. A click, or the arrow keys and Enter, choose a point.
class SweepView : public QWidget {
    Q_OBJECT

public:
    explicit SweepView(QWidget* parent = nullptr);

    void setSweep(Sweep sweep);
    [[nodiscard]] const std::optional<Sweep>& sweep() const { return m_sweep; }

Q_SIGNALS:
    /// One line about the point under the pointer or the cursor keys.
    void pointDescribed(const QString& text);
    void pointChosen(size_t index);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void select(std::optional<size_t> point);
    void chooseSelected();

    std::optional<Sweep> m_sweep;
    std::optional<size_t> m_selected;
};

} // namespace smscope
