#pragma once

#include "app/paint/moment/limit_bars.h"

#include <QWidget>

namespace smscope {

/// How many blocks each resource would allow by itself, tightest first.
class LimiterBars : public QWidget {
public:
    void setOccupancy(const Occupancy& occupancy, const Architecture& arch);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<LimitBar> m_bars;
    QStringList m_accounts; ///< One for each bar.
};

/// "Rounding adds 1,056 B of shared memory to each block."; empty when nothing is wasted.
QString roundingWaste(const Occupancy& occupancy, const Architecture& arch);

} // namespace smscope
