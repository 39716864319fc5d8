#pragma once

#include "app/paint/picture/painting.h"

namespace smscope {

// What the strip and the rows of blocks have in common.

/// One timeline's SMs, from the top.
struct Pane {
    const Timeline* timeline = nullptr;
    bool isReference = false;
    std::vector<size_t> rows; ///< Into Timeline::rows(). An index into this is a row's *position*.
    QRect heading;            ///< Empty for none.
    QRect plot;

    /// With the SMs of these ids, or all if there are none, in the scene's order.
    static Pane of(const Scene& scene, const Timeline& timeline, const std::vector<int>& sms = {});

    [[nodiscard]] const Row& rowAt(size_t position) const { return timeline->rows()[rows[position]]; }
};

/// In pixels. Between GPUs thinner than this, rules would hide what they part.
inline constexpr double thinnestPartedGpu = 3;

/// "Baseline (measured), 207 µs" and the like; empty when the scene has no reference.
QString roleOf(const Scene& scene, const Pane& pane);

/// Names each GPU or group of rows that is tall enough. False, with nothing drawn, if there is only one.
/// `top` is that of the first row, which may have scrolled out of the plot.
bool paintGroupLabels(const Picture& picture, const Ink& ink, const Pane& pane, double top, double rowHeight);

/// Tints the rows of the finding's SMs. `rectAt` gives what to tint of the row at a position.
void shadeRowsOf(const Finding& finding, const Pane& pane, const Ink& ink, const QColor& color,
                 const std::function<QRectF(size_t)>& rectAt);

} // namespace smscope
