#pragma once

#include "core/scenario/knobs.h"

#include <QString>

namespace smscope {

/// The values that a knob's slider stops at, ascending. `landmarks` in range are always among them.
std::vector<double> knobStops(const Knob& knob, const std::vector<double>& landmarks);
/// The index of the stop nearest to `value`; `stops` must not be empty.
int nearestStop(const std::vector<double>& stops, double value);

/// The last values of a resource knob before fewer blocks fit, or the grids that fill whole waves.
std::vector<double> knobTicks(const Knob& knob, const Device& device, const BlockShape& shape);

/// Whether the knob follows other knobs, as "ceil(n / block)" does.
bool isExpression(const Knob& knob);
/// "44,000 B", "16x16 threads"
QString knobDisplayText(const Knob& knob);
/// What set_knob() should get for text that the user typed, perhaps over knobDisplayText().
QString knobInputText(const Knob& knob, QString typed);
/// A slider's value as set_knob() takes it. A 2D or 3D shape keeps its other sides.
QString knobValueText(const Knob& knob, double value);

} // namespace smscope
