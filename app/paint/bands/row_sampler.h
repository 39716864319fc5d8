#pragma once

#include "app/paint/picture/painting.h"

namespace smscope {

/// Samples rows' residency, and fills in for launches that have no blocks to show: with their estimated mean
/// on as many SMs as they could reach.
class RowSampler {
public:
    /// `rowCount` is how many will be sampled.
    RowSampler(const Timeline& timeline, const Columns& columns, size_t rowCount);

    /// Of one of Timeline::rows(), until the next call. A negative mean marks a launch of which nothing is
    /// known but that it ran.
    std::span<const Sample> sample(size_t index);

private:
    /// A column in which a launch with no blocks runs.
    struct Unplaced {
        int column = 0;
        Sample sample;
        size_t smsReached = 0;
    };
    void findUnplaced(int device);

    const Timeline& m_timeline;
    Columns m_columns;
    double m_blur;
    std::vector<Sample> m_samples;
    std::vector<Unplaced> m_unplaced; ///< Of m_device.
    int m_device = -1;
};

/// Sets each column that has something resident to a shade of its launch's colour.
void shadeColumns(const Painting& painting, const Coloring& coloring, std::span<const Sample> samples,
                  std::span<QRgb> colors);

} // namespace smscope
