#pragma once

#include "app/paint/scene/scene.h"
#include "core/moment/sm_moment.h"

namespace smscope {

/// What stands over a picture of one moment.
struct MomentCaption {
    QString fact;   ///< "At 37.5 µs, SM 0 holds 5 blocks."
    QString reason; ///< "The next lacks shared memory: it needs 45,056 B, and 8,192 B are free."
    bool isShortage = false;
};

MomentCaption smCaption(const Scene& scene, Vantage vantage, const SmMoment& moment);

/// What a whole GPU holds.
struct ChipCount {
    std::int64_t blocks = 0;
    std::int64_t busySms = 0;
    std::int64_t sms = 0;
};
MomentCaption chipCaption(const Scene& scene, Vantage vantage, const ChipCount& count);

} // namespace smscope
