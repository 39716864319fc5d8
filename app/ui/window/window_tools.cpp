#include "app/ui/window/window_tools.h"

#include "app/support/text.h"
#include "app/ui/dialogs/record/record_dialog.h"
#include "app/ui/dialogs/sweep/sweep_dialog.h"
#include "app/ui/window/main_window.h"
#include "core/client/install_agent.h"
#include "core/text/agent_text.h"

namespace smscope {
namespace {

void showSweepDialog(MainWindow& window) {
    Session& session = window.session();
    auto* dialog =
        new SweepDialog(session.scenario(), session.currentLaunch(), session.device(), session.runnerMaker(),
                        {.gpu = session.target().gpu}, !session.target().isGpu(), &window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &SweepDialog::pointChosen, &session,
                     [&session, subject = session.subject()](const Scenario& point) {
                         session.edit([&](Scenario& scenario) {
                             if (session.subject() != subject) {
                                 fail(ErrorKind::usage,
                                      "That sweep is of the scenario or file that was open before this one.");
                             }
                             scenario = point;
                         });
                     });
    dialog->show();
}

} // namespace

void openSweepDialog(MainWindow& window) {
    if (window.session().target().isGpu()) {
        window.kernelFiles().afterApproval([&window] { showSweepDialog(window); });
    } else {
        showSweepDialog(window);
    }
}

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
        return
            [&window, via, where = toQt(installation_text(install_agent(via.toStdString(), {}, progress)))] {
                window.tell(where);
                window.session().setTarget({Target::Kind::gpu, via});
            };
    };
    window.hosts().host(via).worker.enqueue({"Installing the agent", std::move(work),
                                             [](const Job::Delivery& deliver) { deliver(); },
                                             [&window](const Error& error) { window.post({error.what()}); }});
}

} // namespace smscope
