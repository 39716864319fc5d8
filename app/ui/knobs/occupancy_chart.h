#pragma once

#include "core/scenario/advice.h"
#include "core/scenario/knobs.h"

#include <QWidget>

#include <memory>

namespace smscope {

/// Theoretical occupancy against one knob, with a dot at its present value. A click moves the knob there.
class OccupancyChart : public QWidget {
    Q_OBJECT

public:
    OccupancyChart();
    ~OccupancyChart() override;

    void setCurve(const std::vector<CurvePoint>& curve, const Knob& knob, QPointF present);

Q_SIGNALS:
    void valueChosen(double value);

protected:
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void applyColors();

    struct Plot;
    std::unique_ptr<Plot> m_plot;
};

} // namespace smscope
