#include "app/ui/dialogs/record/record_dialog.h"

#include "app/link/record_program.h"
#include "app/ui/dialogs/record/output_view.h"
#include "app/ui/dialogs/record/record_form.h"
#include "core/base/text.h"
#include "core/protocol/recording_summary.h"

#include <QDialogButtonBox>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QThread>
#include <QTimer>
#include <QVBoxLayout>

#include <atomic>
#include <mutex>

namespace smscope {

/// What the recording thread and the dialog share.
struct RecordDialog::Exchange {
    std::atomic<bool> interrupt = false;
    std::atomic<bool> giveUp = false;

    std::mutex mutex;
    std::string output; ///< Not yet shown.
    std::string stage = "Connecting";
    double fraction = -1;

    // Read only once the thread has ended.
    std::optional<RecordedProgram> result;
    std::string failure;

    void record(const std::string& via, const RecordOptions& options) {
        static constexpr size_t mostUnshown = size_t{1} << 15;
        const auto keepOutput = [this](int, std::string_view bytes) {
            const std::lock_guard lock(mutex);
            output.append(bytes);
            output.erase(0, output.size() - std::min(output.size(), mostUnshown));
        };
        const auto keepStep = [this](double done, std::string_view text) {
            const std::lock_guard lock(mutex);
            stage = text;
            fraction = done;
        };
        try {
            AgentLink link(via);
            result = recordProgram(link, options, {keepOutput, {}, [this] { return giveUp.load(); }},
                                   {[this] { return interrupt.load(); }, keepStep});
        } catch (const std::exception& error) {
            failure = error.what();
        }
    }
};

RecordDialog::RecordDialog(const QStringList& remoteTargets, const QString& via, QWidget* parent)
    : QDialog(parent), m_form(new RecordForm(remoteTargets, via, this)), m_output(new OutputView(this)),
      m_status(new QLabel(this)), m_progress(new QProgressBar(this)), m_poll(new QTimer(this)) {
    setWindowTitle("Record a program");
    m_output->setObjectName("output");
    m_status->setObjectName("status");
    m_status->setTextFormat(Qt::PlainText);
    m_status->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_status->setWordWrap(true);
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
    resize(680, 600);
    m_form->setFocus();
}

RecordDialog::~RecordDialog() {
    if (m_thread) {
        m_exchange->interrupt = true;
        m_exchange->giveUp = true;
        m_thread->wait();
    }
}

void RecordDialog::start() {
    RecordOptions options;
    try {
        options = m_form->options();
    } catch (const Error& error) {
        setStatus(QString::fromStdString(error.what()));
        return;
    }
    m_form->remember();
    m_form->setEnabled(false);
    m_record->setEnabled(false);
    m_stop->setEnabled(true);
    m_output->clear();
    m_progress->setRange(0, 0);
    m_progress->show();
    m_exchange = std::make_unique<Exchange>();
    m_thread.reset(QThread::create(&Exchange::record, m_exchange.get(), m_form->via(), std::move(options)));
    connect(m_thread.get(), &QThread::finished, this, &RecordDialog::finish);
    m_thread->start();
    m_poll->start(80);
}

void RecordDialog::stop() {
    // A link that has gone silent never delivers, so asking twice stops the wait.
    m_exchange->giveUp = m_exchange->interrupt.exchange(true);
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

void RecordDialog::showNews() {
    std::unique_lock lock(m_exchange->mutex);
    const std::string output = std::exchange(m_exchange->output, {});
    const QString stage = QString::fromStdString(m_exchange->stage);
    const double fraction = m_exchange->fraction;
    lock.unlock();
    setStatus(m_exchange->interrupt ? "Stopping. " + stage : stage);
    m_progress->setMaximum(fraction < 0 ? 0 : 100);
    m_progress->setValue(static_cast<int>(100 * fraction));
    m_output->appendBytes(output);
}

void RecordDialog::finish() {
    m_thread->wait();
    m_thread.reset();
    m_poll->stop();
    showNews();
    m_progress->hide();
    m_form->setEnabled(true);
    m_record->setEnabled(true);
    m_stop->setEnabled(false);
    m_stop->setText("&Stop");

    std::optional<RecordedProgram> result = std::move(m_exchange->result);
    const bool closing = std::exchange(m_closing, false);
    if (!result) {
        setStatus(QString::fromStdString(m_exchange->failure));
    } else {
        const bool failed = result->exitStatus != 0 && !result->interrupted;
        const bool empty = result->trace.launches.empty();
        setStatus((failed ? QString("The program exited with status %1. ").arg(result->exitStatus) : "") +
                  QString::fromStdString(join(recording_report(result->trace), " ")));
        if (!empty) {
            Q_EMIT recorded(std::make_shared<Trace>(std::move(result->trace)));
        }
        // After a failure the output is what the user wants to read.
        if (!empty && !failed) {
            accept();
            return;
        }
    }
    if (closing) {
        QDialog::reject();
    }
}

} // namespace smscope
