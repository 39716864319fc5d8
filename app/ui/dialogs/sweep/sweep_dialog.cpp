#include "app/ui/dialogs/sweep/sweep_dialog.h"

#include "app/support/text.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "app/ui/dialogs/export/save_export.h"
#include "app/ui/dialogs/sweep/sweep_view.h"
#include "core/run/sweep/meters.h"
#include "core/scenario/knob_scale.h"
#include "core/scenario/total_threads.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QElapsedTimer>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QScopeGuard>
#include <QSpinBox>

#include <algorithm>

namespace smscope {

SweepDialog::SweepDialog(Scenario scenario, size_t launch, const Device& device,
                         std::function<std::unique_ptr<Runner>()> makeRunner, RunOptions options,
                         RunMethod method, QWidget* parent)
    : QDialog(parent), m_scenario(std::move(scenario)), m_launch(launch), m_device(device), m_method(method),
      m_knobs(sweepable_knobs(m_scenario, launch, device, method)), m_makeRunner(std::move(makeRunner)),
      m_options(std::move(options)), m_repeats(new QSpinBox), m_start(new QPushButton("Start")),
      m_export(new QPushButton("Export…")), m_progress(new QProgressBar), m_status(new QLabel),
      m_view(new SweepView) {
    setWindowTitle("Sweep");
    resize(QSize(1000, 640).boundedTo(roomOnScreen(*this)));
    m_repeats->setRange(1, 1000);
    m_repeats->setValue(default_sweep_repeats);
    m_repeats->setSuffix(" repeats");
    m_repeats->setAccessibleName("Repeats");
    m_start->setObjectName("start");
    m_start->setDefault(true);
    m_export->setEnabled(false);
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(140, 6);
    m_status->setObjectName("status");
    m_status->setTextFormat(Qt::PlainText);
    m_status->setWordWrap(true);
    m_status->setMinimumHeight(2 * fontMetrics().lineSpacing() + 2);

    auto* controls = new QHBoxLayout;
    controls->addLayout(makeAxisRow(0), 1);
    controls->addLayout(makeAxisRow(1), 1);
    controls->addWidget(m_repeats);
    controls->addWidget(m_start);
    auto* footer = new QHBoxLayout;
    footer->addWidget(m_status, 1);
    footer->addWidget(m_progress);
    footer->addWidget(m_export);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(controls);
    layout->addWidget(m_view, 1);
    layout->addLayout(footer);
    // The model gives the same answer every time.
    m_repeats->setHidden(method != RunMethod::measure);
    m_progress->hide();

    connect(m_start, &QPushButton::clicked, this, &SweepDialog::startOrStop);
    connect(m_export, &QPushButton::clicked, this, &SweepDialog::exportSweep);
    connect(m_view, &SweepView::pointDescribed, this, [this](const QString& text) { say(text); });
    connect(m_view, &SweepView::pointChosen, this, [this](size_t point) {
        if (m_method == RunMethod::measure && m_worker.busy()) {
            say("Stop the sweep first: a run beside it would change its times.");
            return;
        }
        Q_EMIT pointChosen(scenario_at(m_swept, m_launch, *m_view->sweep(), m_view->sweep()->points[point]));
    });
}

void SweepDialog::done(int result) {
    m_worker.interrupt();
    QDialog::done(result);
}

QLayout* SweepDialog::makeAxisRow(size_t axis) {
    auto* knob = new QComboBox;
    auto* values = new QLineEdit;
    m_axisKnobs.at(axis) = knob;
    m_axisValues.at(axis) = values;
    knob->setObjectName(QStringLiteral("knob%1").arg(axis));
    knob->setAccessibleName(axis == 0 ? "First knob" : "Second knob");
    values->setObjectName(QStringLiteral("values%1").arg(axis));
    values->setAccessibleName("Its values");
    values->setToolTip("A list such as 0,16K,48K, or first:last:step");
    if (axis == 1) {
        knob->addItem("No second knob");
    }
    for (const Knob& one : m_knobs) {
        knob->addItem(toQt(one.label), toQt(one.key));
    }
    const auto suggest = [=, this] {
        const auto chosen =
            std::ranges::find(m_knobs, knob->currentData().toString().toStdString(), &Knob::key);
        values->setEnabled(chosen != m_knobs.end());
        values->setText(values->isEnabled() ? toQt(suggested_values(*chosen)) : "");
    };
    connect(knob, &QComboBox::currentIndexChanged, this, suggest);
    suggest();
    auto* row = new QHBoxLayout;
    row->addWidget(knob);
    row->addWidget(values, 1);
    return row;
}

std::vector<SweepAxis> SweepDialog::chosenAxes() const {
    std::vector<SweepAxis> axes;
    for (size_t axis = 0; axis < m_axisKnobs.size(); ++axis) {
        const QString key = m_axisKnobs.at(axis)->currentData().toString();
        if (!key.isEmpty()) {
            axes.push_back(parse_sweep_axis((key + '=' + m_axisValues.at(axis)->text()).toStdString()));
        }
    }
    return axes;
}

void SweepDialog::startOrStop() {
    if (m_worker.busy()) {
        m_worker.interrupt();
        return;
    }
    try {
        Sweep sweep = plan_sweep(chosenAxes());
        check_sweep_knobs(m_scenario, m_launch, sweep, m_method, m_device);
        m_swept = m_scenario;
        const bool mayResizeBlock = std::ranges::count(sweep.axes, knob_key::block, &SweepAxis::knob) > 0 ||
                                    m_swept.launches[m_launch].expressions.contains(knob_key::block);
        if (m_keepsWork && mayResizeBlock) {
            hold_total_threads(m_swept, m_launch, m_device);
        }
        sweep.source = source_of(m_method);
        m_view->setSweep(sweep);
        m_start->setText("Stop");
        m_progress->setValue(0);
        m_progress->show();
        say({});
        auto work = [this, sweep, repeats = m_repeats->value()](const Progress& progress) {
            sweepOnThread(sweep, repeats, progress);
        };
        const auto failed = [this](const Error& error) {
            showEnd();
            if (error.kind() != ErrorKind::cancelled) {
                sayError(error);
            }
        };
        m_worker.enqueue({{}, std::move(work), [this] { showEnd(); }, failed});
    } catch (const Error& error) {
        sayError(error);
    }
}

void SweepDialog::sweepOnThread(Sweep sweep, int repeats, const Progress& progress) {
    const auto showPoints = [&](double fraction) {
        m_worker.post([this, sweep, fraction] {
            m_view->setSweep(sweep);
            m_progress->setValue(static_cast<int>(100 * fraction));
        });
    };
    // The points so far are shown however the sweep ends.
    const QScopeGuard showLast([&] { showPoints(1); });
    QElapsedTimer sinceShown;
    sinceShown.start();
    const auto showProgress = [&](double fraction, std::string_view /*stage*/) {
        if (sinceShown.hasExpired(100)) {
            sinceShown.start();
            showPoints(fraction);
        }
    };
    const std::unique_ptr<Runner> runner = m_makeRunner();
    run_sweep(sweep, scenario_meter(m_swept, m_launch, *runner, m_options, repeats),
              {progress.is_cancelled, showProgress});
}

void SweepDialog::showEnd() {
    m_start->setText("Start");
    m_progress->hide();
    m_export->setEnabled(true);
    say("Click a point to open its timeline in the main window.");
}

void SweepDialog::exportSweep() {
    const QString path = QFileDialog::getSaveFileName(this, "Export the sweep", "sweep.png",
                                                      "Image or table (*.png *.svg *.pdf *.csv)");
    try {
        if (!path.isEmpty()) {
            saveSweep(*m_view->sweep(), path, currentTheme());
            say("Saved " + path);
        }
    } catch (const Error& error) {
        sayError(error);
    }
}

void SweepDialog::say(const QString& text) {
    setTone(m_status, Tone::plain);
    m_status->setText(text);
}

void SweepDialog::sayError(const Error& error) {
    setTone(m_status, Tone::error);
    m_status->setText(plainLines(worded(error, Voice::plain)));
}

} // namespace smscope
