#pragma once

#include "core/formats/compiler_output.h"

#include <QString>

#include <functional>

class QWidget;

namespace smscope {

/// Lets the user paste a build log and pick one of its kernels. The first that was built for
/// `present` is picked at first. It returns at once; `chosen` may throw Error
/// to keep the dialog open.
void askForCompiledKernel(const QString& log, const Architecture& present, QWidget* parent,
                          std::function<void(const CompiledKernel&)> chosen);

} // namespace smscope
