#include "app/ui/dialogs/remote_targets_dialog.h"

#include "app/support/widgets/form_dialog.h"

#include <QFormLayout>
#include <QPlainTextEdit>

namespace smscope {
namespace {

class RemoteTargetsDialog : public FormDialog {
public:
    RemoteTargetsDialog(const QStringList& prefixes, QWidget* parent,
                        std::function<void(const QStringList&)> chosen)
        : FormDialog("Remote GPUs",
                     "Each line is a command that runs another command on a machine with a GPU, such as ssh "
                     "gpu-box, srun --gpus=1 or docker exec -i trainer. If that machine lacks smscope-agent, "
                     "you will be offered to install it there.",
                     "Save", parent),
          m_lines(makeCodeBox("Command prefixes, one a line", "For example: ssh gpu-box")),
          m_chosen(std::move(chosen)) {
        m_lines->setPlainText(prefixes.isEmpty() ? QString() : prefixes.join('\n') + '\n');
        m_lines->moveCursor(QTextCursor::End);
        form()->addRow(m_lines);
    }

private:
    void submit() override {
        QStringList prefixes;
        for (const QString& line : m_lines->toPlainText().split('\n')) {
            prefixes << line.trimmed();
        }
        prefixes.removeAll(QString());
        prefixes.removeDuplicates();
        m_chosen(prefixes);
    }

    QPlainTextEdit* m_lines;
    std::function<void(const QStringList&)> m_chosen;
};

} // namespace

void askForRemoteTargets(const QStringList& prefixes, QWidget* parent,
                         std::function<void(const QStringList&)> chosen) {
    (new RemoteTargetsDialog(prefixes, parent, std::move(chosen)))->open();
}

} // namespace smscope
