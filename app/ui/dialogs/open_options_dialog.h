#pragma once

#include "core/formats/open.h"

#include <functional>

class QWidget;

namespace smscope {

/// Asks for what a file leaves out: its device, time unit, clock or launch shapes. It returns at once.
void askForOpenOptions(const OpenOptions& options, QWidget* parent,
                       std::function<void(const OpenOptions&)> chosen);

} // namespace smscope
