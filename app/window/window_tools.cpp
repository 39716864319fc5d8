#include "app/window/window_tools.h"

#include "app/link/install_agent.h"
#include "app/record/record_dialog.h"
#include "app/window/main_window.h"

namespace smscope {

void openRecordDialog(MainWindow& window) {
    auto* dialog = window.findChild<RecordDialog*>();
    if (dialog == nullptr) {
        dialog = new RecordDialog(window.settings().remoteTargets, window.session().home().via, &window);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        QObject::connect(dialog, &RecordDialog::recorded, &window.documents(), &Documents::showRecording);
    }
    dialog->show();
    dialog->activateWindow();
}

void installAgentFor(MainWindow& window, const QString& via) {
    auto work = [&window, via](const Progress& progress) {
        return [&window, via, where = toQt(installAgent(via.toStdString(), {}, progress))] {
            window.tell(where);
            window.session().setTarget({Target::Kind::gpu, via});
        };
    };
    window.hosts().host(via).worker.enqueue({"Installing the agent", std::move(work),
                                             [&window](const Error& error) { window.post({error.what()}); }});
}

} // namespace smscope
