#pragma once

#include "app/support/worker.h"
#include "core/trace/trace.h"

#include <QDialog>

#include <atomic>
#include <memory>
#include <mutex>

class QLabel;
class QProgressBar;
class QPushButton;

namespace smscope {

class OutputView;
class RecordForm;
struct RecordedProgram;

/// Records a program in the background, and shows its output. Closing the dialog interrupts the
/// program, and what it had recorded is still delivered.
class RecordDialog : public QDialog {
    Q_OBJECT

public:
    /// `via` is chosen at first; empty for this machine.
    RecordDialog(const QStringList& remoteTargets, const QString& via, QWidget* parent = nullptr);
    ~RecordDialog() override;

    [[nodiscard]] bool isRecording() const { return m_worker.busy(); }
    void reject() override;

Q_SIGNALS:
    /// The trace has launches, and is not saved anywhere.
    void recorded(std::shared_ptr<smscope::Trace> trace);

private:
    void start();
    void stop();
    void showNews();
    void keepOutput(std::string_view bytes);
    void showResult(RecordedProgram result);
    void finish(const QString& status);
    void setRecording(bool recording);
    void setStatus(const QString& text);

    RecordForm* m_form;
    OutputView* m_output;
    QLabel* m_status;
    QProgressBar* m_progress;
    QPushButton* m_record;
    QPushButton* m_stop;
    QTimer* m_poll;
    bool m_stopping = false;
    bool m_closing = false;

    // Shared with the recording.
    std::atomic<bool> m_givesUp = false;
    std::mutex m_outputMutex;
    std::string m_unshownOutput;

    Worker m_worker;
};

} // namespace smscope
