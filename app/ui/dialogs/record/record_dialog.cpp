#include "app/ui/dialogs/record/record_dialog.h"

#include "app/support/text.h"
#include "app/support/widgets/labels.h"
#include "app/ui/dialogs/record/output_view.h"
#include "app/ui/dialogs/record/record_form.h"
#include "core/base/text.h"
#include "core/client/record.h"
#include "core/protocol/recording_summary.h"

#include <QDialogButtonBox>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>
#include <QVBoxLayout>

namespace smscope {

RecordDialog::RecordDialog(const QStringList& remoteTargets, const QString& via, QWidget* parent)
    : QDialog(parent), m_form(new RecordForm(remoteTargets, via, this)), m_output(new OutputView(this)),
      m_status(makeParagraph({})), m_progress(new QProgressBar(this)), m_poll(new QTimer(this)) {
    setWindowTitle("Record a program");
    m_output->setObjectName("output");
    m_status->setObjectName("status");
    m_status->hide();
    m_progress->setTextVisible(false);
    m_progress->hide();

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close, this);
    m_record = buttons->addButton("&Record", QDialogButtonBox::AcceptRole);
    m_record->setObjectName("record");
    m_record->setDefault(true);
    m_stop = buttons->addButton("&Stop", QDialogButtonBox::ActionRole);
    m_stop->setObjectName("stop");
    m_stop->setToolTip("Interrupt the program, and show what it has recorded");
    m_stop->setEnabled(false);
    connect(buttons, &QDialogButtonBox::accepted, this, &RecordDialog::start);
    connect(buttons, &QDialogButtonBox::rejected, this, &RecordDialog::reject);
    connect(m_stop, &QPushButton::clicked, this, &RecordDialog::stop);
    connect(m_poll, &QTimer::timeout, this, &RecordDialog::showNews);

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_form);
    layout->addWidget(m_output, 1);
    layout->addWidget(m_status);
    layout->addWidget(m_progress);
    layout->addWidget(buttons);
    resize(680, 640);
    m_form->setFocus();
}

RecordDialog::~RecordDialog() {
    m_givesUp = true;
}

void RecordDialog::start() {
    RecordOptions options;
    try {
        options = m_form->options();
    } catch (const Error& error) {
        setStatus(messageOf(error));
        return;
    }
    m_form->remember();
    m_output->clear();
    m_givesUp = false;
    auto work = [this, via = m_form->via(), options](const Progress& progress) {
        const auto showNote = [this](const Note& note) {
            keepOutput("smscope: " + worded(note, Voice::plain) + '\n');
        };
        const ProgramIo io{.on_output = [this](int /*stream*/, std::string_view bytes) { keepOutput(bytes); },
                           .on_note = showNote,
                           .gives_up = [this] { return m_givesUp.load(); }};
        AgentLink link(via);
        return smscope::record(link, options, io, progress);
    };
    m_worker.enqueue({{},
                      std::move(work),
                      [this](RecordedProgram result) { showResult(std::move(result)); },
                      [this](const Error& error) {
                          // The message may say where the recording was kept, so the dialog stays.
                          if (error.kind() != ErrorKind::cancelled) {
                              m_closing = false;
                          }
                          finish(messageOf(error));
                      }});
    setRecording(true);
}

void RecordDialog::setRecording(bool recording) {
    m_stopping = false;
    m_form->setEnabled(!recording);
    m_record->setEnabled(!recording);
    m_stop->setEnabled(recording);
    m_stop->setText("&Stop");
    m_progress->setVisible(recording);
    showNews();
    if (recording) {
        m_poll->start(80);
    } else {
        m_poll->stop();
    }
}

void RecordDialog::stop() {
    // A link that has gone silent never delivers, so asking twice stops the wait.
    m_givesUp = std::exchange(m_stopping, true);
    m_worker.interrupt();
    m_stop->setText("&Give up");
}

void RecordDialog::reject() {
    if (isRecording()) {
        m_closing = true;
        stop();
    } else {
        QDialog::reject();
    }
}

void RecordDialog::setStatus(const QString& text) {
    m_status->setText(text);
    m_status->setVisible(!text.isEmpty());
}

/// On the recording's thread. A program may print faster than the dialog can show, so only the end is kept.
void RecordDialog::keepOutput(std::string_view bytes) {
    constexpr size_t mostUnshown = size_t{1} << 15;
    const std::scoped_lock lock(m_outputMutex);
    m_unshownOutput.append(bytes);
    if (m_unshownOutput.size() > mostUnshown) {
        m_unshownOutput.erase(0, m_unshownOutput.size() - mostUnshown);
    }
}

void RecordDialog::showNews() {
    const Worker::Activity activity = m_worker.activity().value_or(Worker::Activity{});
    const QString stage = activity.stage.isEmpty() ? "Connecting" : activity.stage;
    setStatus(m_stopping ? "Stopping. " + stage : stage);
    m_progress->setMaximum(activity.fraction < 0 ? 0 : 100);
    m_progress->setValue(static_cast<int>(100 * activity.fraction));

    std::unique_lock lock(m_outputMutex);
    const std::string output = std::exchange(m_unshownOutput, {});
    lock.unlock();
    m_output->appendBytes(output);
}

void RecordDialog::showResult(RecordedProgram result) {
    const bool failed = result.exit_status != 0 && !result.interrupted;
    const bool hasLaunches = !result.trace.launches.empty();
    QString status = plainLines(join(recording_report(result.trace, Voice::plain), " "));
    if (failed) {
        status.prepend(QString("The program exited with status %1. ").arg(result.exit_status));
    }
    if (hasLaunches) {
        Q_EMIT recorded(std::make_shared<Trace>(std::move(result.trace)));
    }
    // After a failure the dialog stays, since the output is what the user wants to read.
    if (hasLaunches && !failed) {
        m_closing = true;
    }
    finish(status);
}

void RecordDialog::finish(const QString& status) {
    setRecording(false);
    setStatus(status);
    if (std::exchange(m_closing, false)) {
        accept();
    }
}

} // namespace smscope
