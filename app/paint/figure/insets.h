#pragma once

#include "app/paint/moment/sheet.h"

#include <set>
#include <span>

namespace smscope {

/// A panel of a figure that has no time axis.
struct InsetKind {
    const char* key; ///< For --panels.
    const char* label;
    double leastWidth; ///< In ems. Spare width is shared in the same proportions.
    bool showsMoment;  ///< The timeline then marks the moment with its cursor.
    void (*paint)(const Sheet&, const QRectF&);
};

inline constexpr const char* chipInsetKey = "chip";

/// In the order in which they are drawn.
std::span<const InsetKind> insetKinds();

using InsetKeys = std::set<std::string, std::less<>>;

bool showsMoment(const InsetKeys& keys);

/// Side by side, and in further lines where they do not fit. Under a baseline, each is drawn for both traces.
void paintInsets(QPainter& painter, const Scene& scene, const InsetKeys& keys, const QRectF& area);

} // namespace smscope
