#pragma once

#include "core/base/error.h"

#include <functional>
#include <string_view>

namespace smscope {

/// How slow work reports and is cancelled. Both callbacks may be empty, and run on the working thread.
struct Progress {
    std::function<bool()> is_cancelled;
    /// `fraction` runs from 0 to 1, or is negative when unknown.
    std::function<void(double fraction, std::string_view stage)> on_step;

    void check() const {
        if (is_cancelled && is_cancelled()) {
            throw Error(ErrorKind::cancelled, "Cancelled.");
        }
    }

    void step(double fraction, std::string_view stage) const {
        check();
        if (on_step) {
            on_step(fraction, stage);
        }
    }

    /// For a part of the work that should stop on request but not report.
    [[nodiscard]] Progress quiet() const { return {is_cancelled, {}}; }
};

} // namespace smscope
