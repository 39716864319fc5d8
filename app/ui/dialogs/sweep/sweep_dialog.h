#pragma once

#include "app/support/worker.h"
#include "core/run/sweep/sweep.h"
#include "core/scenario/knobs.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;
class QProgressBar;
class QSpinBox;

namespace smscope {

class SweepView;

/// Sweeps one or two knobs of a launch, and draws the points as they arrive. Show it without blocking, so
/// that a chosen point's timeline can be seen beside it.
class SweepDialog : public QDialog {
    Q_OBJECT

public:
    /// `makeRunner` is called on the sweep's own thread, and its runner has this `method`.
    SweepDialog(Scenario scenario, size_t launch, const Device& device,
                std::function<std::unique_ptr<Runner>()> makeRunner, RunOptions options, RunMethod method,
                QWidget* parent = nullptr);

    /// From now on, a sweep of the block size keeps the launch's total threads, and not its grid.
    void keepWork() { m_keepsWork = true; }
    void done(int result) override;

Q_SIGNALS:
    void pointChosen(const smscope::Scenario& scenario);

private:
    QLayout* makeAxisRow(size_t axis);
    [[nodiscard]] std::vector<SweepAxis> chosenAxes() const;
    void startOrStop();
    void sweepOnThread(Sweep sweep, int repeats, const Progress& progress);
    void showEnd();
    void exportSweep();
    void say(const QString& text);
    void sayError(const Error& error);

    Scenario m_scenario;
    Scenario m_swept; ///< The same, as the newest sweep starts from it.
    bool m_keepsWork = false;
    size_t m_launch;
    Device m_device;
    RunMethod m_method;
    std::vector<Knob> m_knobs;
    std::function<std::unique_ptr<Runner>()> m_makeRunner;
    RunOptions m_options;

    std::array<QComboBox*, 2> m_axisKnobs{};
    std::array<QLineEdit*, 2> m_axisValues{};
    QSpinBox* m_repeats;
    QPushButton* m_start;
    QPushButton* m_export;
    QProgressBar* m_progress;
    QLabel* m_status;
    SweepView* m_view;

    Worker m_worker;
};

} // namespace smscope
