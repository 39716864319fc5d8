#pragma once

#include "app/paint/canvas/ink.h"
#include "app/paint/moment/moment_text.h"

namespace smscope {

/// What the pictures of one moment draw with, in the window and in a figure.
struct Sheet {
    /// `kept` is as for Ink.
    Sheet(QPainter& target, const Scene& shown, ShapedTexts* kept = nullptr);

    /// Writes at the top of `area`, on one line if that fits and else on two. Returns what is left under it,
    /// which depends on the area alone, so that nothing jumps while the words change.
    [[nodiscard]] QRectF caption(const QRectF& area, const MomentCaption& words) const;
    /// Diagonal lines.
    void hatch(const QRectF& rect, const QColor& color) const;
    /// Inside `rect`.
    void dashedFrame(const QRectF& rect, const QColor& color) const;

    QPainter& painter;
    const Scene& scene;
    const Theme& theme;
    const Ink ink;
    const double em;
    const double lineHeight;
};

} // namespace smscope
