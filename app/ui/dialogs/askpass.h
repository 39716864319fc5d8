#pragma once

// ssh asks for passwords on the terminal, which the window's user may not have or see. There it is told
// to run this program instead, which asks in a dialog and prints the answer.
namespace smscope {

/// Makes every ssh that we start ask in a dialog, unless the user has chosen another way.
void makeSshAskInDialogs();

/// Whether ssh started this process to ask a question.
bool isAskpassCall();
/// The whole of main() for such a process.
int askForSsh(int argc, char** argv);

} // namespace smscope
