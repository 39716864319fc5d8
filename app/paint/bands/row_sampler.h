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
    /// known but that it ran, or blocks that all wait for the launch before. Blocks that wait are not
    /// counted.
    std::span<const Sample> sample(size_t index);
    /// Of the row last sampled, the part that is not its owner's; empty for none.
    [[nodiscard]] std::span<const Sample> guests() const { return m_guests; }

private:
    /// A column in which a launch with no blocks runs.
    struct Unplaced {
        int column = 0;
        Sample sample;
        size_t smsReached = 0;
    };
    void findUnplaced(int device);
    void leaveOutWaiting(const StepSeries& series);

    const Timeline& m_timeline;
    Columns m_columns;
    double m_blur;
    std::vector<Sample> m_samples;
    std::vector<Sample> m_guests;
    std::vector<Sample> m_waiting;
    std::vector<Unplaced> m_unplaced; ///< Of m_device.
    int m_device = -1;
};

} // namespace smscope
