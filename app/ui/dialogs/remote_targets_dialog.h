#pragma once

#include <QStringList>

#include <functional>

class QWidget;

namespace smscope {

/// Edits the list of command prefixes that reach other machines. It returns at once.
void askForRemoteTargets(const QStringList& prefixes, QWidget* parent,
                         std::function<void(const QStringList&)> chosen);

} // namespace smscope
