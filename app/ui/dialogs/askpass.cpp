#include "app/ui/dialogs/askpass.h"

#include <QApplication>
#include <QInputDialog>
#include <QLabel>

#include <cstdio>

namespace smscope {
namespace {

constexpr const char* askpassVariable = "SMSCOPE_ASKPASS";

} // namespace

QProcessEnvironment environmentForSsh() {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    if (qobject_cast<QGuiApplication*>(QCoreApplication::instance()) == nullptr ||
        QGuiApplication::platformName() == "offscreen" || environment.contains("SSH_ASKPASS_REQUIRE")) {
        return environment;
    }
    environment.insert("SSH_ASKPASS_REQUIRE", "force");
    if (!environment.contains("SSH_ASKPASS")) {
        environment.insert("SSH_ASKPASS", QCoreApplication::applicationFilePath());
        environment.insert(askpassVariable, "1");
    }
    return environment;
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
