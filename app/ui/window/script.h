#pragma once

#include <QString>

#include <iosfwd>

namespace smscope {

class MainWindow;

/// Drives the window's own widgets by the commands of docs/window.md, one a line. What they print goes to
/// `out`. Throws Error at the first that fails, naming `origin` and the line.
void runScript(MainWindow& window, const QString& script, const QString& origin, std::ostream& out);

} // namespace smscope
