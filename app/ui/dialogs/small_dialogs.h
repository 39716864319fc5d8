#pragma once

#include "core/formats/compiler_output.h"
#include "core/formats/open.h"

#include <QStringList>

#include <functional>

class QWidget;

namespace smscope {

// Each opens over `parent` and returns at once. `chosen` is called if the user confirms; it may throw
// Error to keep the dialog open.

/// Takes a build log, and lets the user pick one of its kernels.
void askForCompiledKernel(const QString& log, QWidget* parent,
                          std::function<void(const CompiledKernel&)> chosen);

/// Asks for what a file leaves out: its device, time unit, clock or launch shapes.
void askForOpenOptions(const OpenOptions& options, QWidget* parent,
                       std::function<void(const OpenOptions&)> chosen);

/// Edits the list of command prefixes that reach other machines.
void askForRemoteTargets(const QStringList& prefixes, QWidget* parent,
                         std::function<void(const QStringList&)> chosen);

} // namespace smscope
