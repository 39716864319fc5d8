#include "app/ui/dialogs/askpass.h"

#include "core/client/remote_shell.h"

#include <QApplication>
#include <QInputDialog>
#include <QLabel>

#include <cstdio>

namespace smscope {
namespace {

constexpr const char* askpassVariable = "SMSCOPE_ASKPASS";

} // namespace

void makeSshAskInDialogs() {
    if (QGuiApplication::platformName() == "offscreen" || qEnvironmentVariableIsSet("SSH_ASKPASS_REQUIRE")) {
        return;
    }
    std::map<std::string, std::string> variables{{"SSH_ASKPASS_REQUIRE", "force"}};
    if (!qEnvironmentVariableIsSet("SSH_ASKPASS")) {
        variables["SSH_ASKPASS"] = own_program_path().string();
        variables[askpassVariable] = "1";
    }
    set_ssh_variables(std::move(variables));
}

bool isAskpassCall() {
    return qEnvironmentVariableIsSet(askpassVariable);
}

int askForSsh(int argc, char** argv) {
    const QString question = argc > 1 ? QString::fromLocal8Bit(argv[1]).trimmed() : "Password:";
    int ownArguments = 1;
    const QApplication application(ownArguments, argv);
    QInputDialog dialog;
    dialog.setWindowTitle("smscope: ssh");
    dialog.setLabelText(question);
    // The server words the question.
    dialog.findChild<QLabel*>()->setTextFormat(Qt::PlainText);
    dialog.setTextEchoMode(question.contains("(yes/no") ? QLineEdit::Normal : QLineEdit::Password);
    if (dialog.exec() != QDialog::Accepted) {
        return 1;
    }
    std::puts(dialog.textValue().toLocal8Bit().constData());
    return 0;
}

} // namespace smscope
