#pragma once

#include "app/paint/scene/scene.h"

namespace smscope {

struct Tick {
    double time = 0; ///< In the trace's ticks.
    QString label;
};

/// The least of 1, 2 or 5 times a power of ten that is no less than `step`.
double roundStep(double step);

/// Shows a trace's ticks as time or as cycles, whichever the scene asks for and the clock allows.
class TimeFormat {
public:
    explicit TimeFormat(const Scene& scene);

    /// Four significant digits.
    [[nodiscard]] QString length(double ticks) const;
    [[nodiscard]] QString length(TimeRange time) const { return length(static_cast<double>(time.length())); }
    /// With enough digits to tell apart times that are `resolution` ticks apart.
    [[nodiscard]] QString instant(double ticks, double resolution) const;
    /// Round times, at least `spacing` ticks apart.
    [[nodiscard]] std::vector<Tick> ticks(TimeWindow window, double spacing) const;

private:
    /// In a unit that suits `largest`, with the decimals that `step` needs.
    [[nodiscard]] QString label(double value, double largest, double step) const;

    TimeUnit m_unit = TimeUnit::nanoseconds;
    double m_unitsPerTick = 1;
};

/// Whether the scene's time can be shown both ways.
bool canShowCycles(const Scene& scene);

} // namespace smscope
