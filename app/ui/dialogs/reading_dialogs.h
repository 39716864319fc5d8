#pragma once

#include "core/scenario/workload.h"

class QWidget;

namespace smscope {

// Windows of text that ships inside the program. They stay open beside the main window.

/// The pages of docs/, starting with that on the window.
void showManual(QWidget* parent);

/// The CUDA source of a built-in workload's kernels.
void showKernelSource(const BuiltIn& workload, QWidget* parent);

} // namespace smscope
