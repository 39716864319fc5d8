#pragma once

#include "core/formats/blocks/block_table.h"
#include "core/trace/clock_curve.h"

namespace smscope {

// What can be made of a file's clock64 readings, by what else it has.

/// For blocks timed by clock64, with readings of %globaltimer beside them.
class TimerReadings {
public:
    /// `handle` is the launch's in the BlockTable.
    void add(size_t handle, int device, std::int64_t sm, ClockPair pair);
    /// Turns the table's cycles into the timer's nanoseconds. Returns the SM clock in MHz, or 0.
    double align(BlockTable& table);

private:
    std::map<int, std::vector<std::vector<ClockPair>>> pairs_; ///< By device, then by SM.
    std::map<size_t, int> devices_;                            ///< By handle.
};

/// For blocks timed in nanoseconds, with clock64 beside them. 0 if they do not tell.
double measured_clock_mhz(BlockTable& table);

/// For blocks timed by clock64 alone, which SMs do not share.
void start_each_sm_at_zero(BlockTable& table);

} // namespace smscope
