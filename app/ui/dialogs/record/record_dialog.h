#pragma once

#include "core/trace/trace.h"

#include <QDialog>

#include <memory>

class QLabel;
class QProgressBar;
class QPushButton;

namespace smscope {

class OutputView;
class RecordForm;

/// Records a program on a thread of its own, and shows its output. Closing the dialog interrupts the
/// program, and what it had recorded is still delivered.
class RecordDialog : public QDialog {
    Q_OBJECT

public:
    /// `via` is chosen at first; empty for this machine.
    RecordDialog(const QStringList& remoteTargets, const QString& via, QWidget* parent = nullptr);
    ~RecordDialog() override;

    [[nodiscard]] bool isRecording() const { return m_thread != nullptr; }
    void reject() override;

Q_SIGNALS:
    /// The trace has launches, and is not saved anywhere.
    void recorded(std::shared_ptr<smscope::Trace> trace);

private:
    struct Exchange;

    void start();
    void stop();
    void showNews();
    void finish();
    void setStatus(const QString& text);

    RecordForm* m_form;
    OutputView* m_output;
    QLabel* m_status;
    QProgressBar* m_progress;
    QPushButton* m_record;
    QPushButton* m_stop;
    QTimer* m_poll;
    std::unique_ptr<Exchange> m_exchange;
    std::unique_ptr<QThread> m_thread;
    bool m_closing = false;
};

} // namespace smscope
