#pragma once

#include <QString>

namespace smscope {

class MainWindow;

// Longer jobs that start from the window's knobs or target, and hand their result back to it.

void openRecordDialog(MainWindow& window);
void openSweepDialog(MainWindow& window);
/// Puts the agent behind `via`, then runs the knobs there.
void installAgentFor(MainWindow& window, const QString& via);

} // namespace smscope
