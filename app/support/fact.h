#pragma once

#include "app/support/tone.h"

#include <QString>

namespace smscope {

/// One line of a summary, such as "Duration: 207 µs".
struct Fact {
    QString name;
    QString value;
    Tone tone = Tone::plain;
    QString help;
};

} // namespace smscope
