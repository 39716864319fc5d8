#pragma once

#include <QProcessEnvironment>

// ssh asks for passwords on the terminal, which the window's user may not have or see. There it is told
// to run this program instead, which asks in a dialog and prints the answer.
namespace smscope {

/// Ours, plus what makes ssh ask in a dialog if we are on a display and the user has chosen no other way.
QProcessEnvironment environmentForSsh();

/// Whether ssh started this process to ask a question.
bool isAskpassCall();
/// The whole of main() for such a process.
int askForSsh(int argc, char** argv);

} // namespace smscope
