#pragma once

#include "core/occupancy/occupancy.h"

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
    struct Bar {
        QString label;
        int limit = 0;
        bool limiting = false;
        QString account;

        bool operator==(const Bar&) const = default;
    };

    std::vector<Bar> m_bars;
};

/// "Rounding adds 1,056 B of shared memory to each block."; empty when nothing is wasted.
QString roundingWaste(const Occupancy& occupancy, const Architecture& arch);

} // namespace smscope
