#pragma once

#include "core/formats/profile/profile.h"

namespace smscope {

/// Finds the ranges that were open on a thread at a time. It sorts them by thread and start, and links each
/// to the one around it. A look-up then finds the last range to start before the time, and follows the links
/// outwards.
class RangeNest {
public:
    /// Sorts `ranges`, which must outlive it.
    explicit RangeNest(std::deque<Profile::Range>& ranges);

    /// Innermost first.
    [[nodiscard]] std::vector<const Profile::Range*> around(std::int64_t process, std::int64_t thread,
                                                            Ticks time) const;

private:
    static constexpr size_t none = SIZE_MAX;

    /// The first of range `at` and those around it that is still open.
    [[nodiscard]] size_t open_from(size_t at, std::int64_t process, std::int64_t thread, Ticks time) const;

    const std::deque<Profile::Range>& ranges_;
    std::vector<size_t> parents_;
};

} // namespace smscope
