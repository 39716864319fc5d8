#include "app/ui/dialogs/sweep/sweep_dialog.h"

#include "app/paint/sweep/sweep_painter.h"
#include "app/support/text.h"
#include "app/ui/dialogs/sweep/sweep_view.h"
#include "core/base/text.h"
#include "core/run/sweep/meters.h"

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

#include <fmt/ranges.h>

#include <cmath>

namespace smscope {
namespace {

/// About a dozen values worth trying.
std::string suggestedValues(const Knob& knob, const Scenario& scenario) {
    const auto custom = std::ranges::find(scenario.knobs, knob.key, &CustomKnob::name);
    if (custom != scenario.knobs.end() && custom->values.size() <= 16) {
        return fmt::format("{}", fmt::join(custom->values, ","));
    }
    if (knob.kind == Knob::Kind::choice || knob.kind == Knob::Kind::flag) {
        return knob.choices.empty() ? "false,true" : join(knob.choices, ",");
    }
    if (knob.kind == Knob::Kind::bytes) {
        return fmt::format("0:{}K:{}K", std::floor(std::min(knob.max / 1024, 96.0)),
                           knob.max > 49152 ? 8 : 2);
    }
    const double most =
        knob.logarithmic ? std::min(knob.max, 2 * std::max(knob.value.value_or(0), 8.0)) : knob.max;
    const double step = std::max(1.0, std::round((most - knob.min) / 16 / knob.step)) * knob.step;
    return fmt::format("{}:{}:{}", std::ceil(knob.min / step) * step, most, step);
}

} // namespace

SweepDialog::SweepDialog(Scenario scenario, size_t launch, const Device& device,
                         std::function<std::unique_ptr<Runner>()> makeRunner, RunOptions options,
                         bool simulated, QWidget* parent)
    : QDialog(parent), m_scenario(std::move(scenario)), m_launch(launch),
      m_knobs(knobs_of(m_scenario, launch, device, simulated)), m_makeRunner(std::move(makeRunner)),
      m_options(std::move(options)), m_repeats(new QSpinBox), m_start(new QPushButton("Start")),
      m_export(new QPushButton("Export…")), m_progress(new QProgressBar), m_status(new QLabel),
      m_view(new SweepView) {
    setWindowTitle("Sweep");
    resize(1000, 640);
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
    m_repeats->setHidden(simulated);
    m_progress->hide();

    connect(m_start, &QPushButton::clicked, this, &SweepDialog::startOrStop);
    connect(m_export, &QPushButton::clicked, this, &SweepDialog::exportSweep);
    connect(m_view, &SweepView::pointDescribed, this, [this](const QString& text) { say(text); });
    connect(m_view, &SweepView::pointChosen, this, [this](size_t point) {
        Q_EMIT pointChosen(
            scenario_at(m_scenario, m_launch, *m_view->sweep(), m_view->sweep()->points[point]));
    });
}

void SweepDialog::done(int result) {
    m_worker.interrupt();
    QDialog::done(result);
}

QLayout* SweepDialog::makeAxisRow(size_t axis) {
    auto* knob = m_axisKnobs.at(axis) = new QComboBox;
    auto* values = m_axisValues.at(axis) = new QLineEdit;
    knob->setObjectName(QStringLiteral("knob%1").arg(axis));
    knob->setAccessibleName(axis == 0 ? "First knob" : "Second knob");
    values->setObjectName(QStringLiteral("values%1").arg(axis));
    values->setAccessibleName("Its values");
    values->setToolTip("A list such as 0,16K,48K, or first:last:step");
    if (axis == 1) {
        knob->addItem("No second knob");
    }
    for (const Knob& one : m_knobs) {
        knob->addItem(QString::fromStdString(one.label), QString::fromStdString(one.key));
    }
    const auto suggest = [=, this] {
        const auto chosen =
            std::ranges::find(m_knobs, knob->currentData().toString().toStdString(), &Knob::key);
        values->setEnabled(chosen != m_knobs.end());
        values->setText(values->isEnabled() ? QString::fromStdString(suggestedValues(*chosen, m_scenario))
                                            : "");
    };
    connect(knob, &QComboBox::currentIndexChanged, this, suggest);
    suggest();
    auto* row = new QHBoxLayout;
    row->addWidget(knob);
    row->addWidget(values, 1);
    return row;
}

void SweepDialog::startOrStop() {
    if (m_worker.busy()) {
        m_worker.interrupt();
        return;
    }
    try {
        std::vector<SweepAxis> axes;
        for (size_t axis = 0; axis < m_axisKnobs.size() && m_axisValues.at(axis)->isEnabled(); ++axis) {
            axes.push_back(parse_sweep_axis(
                (m_axisKnobs.at(axis)->currentData().toString() + '=' + m_axisValues.at(axis)->text())
                    .toStdString()));
        }
        Sweep sweep = plan_sweep(std::move(axes));
        check_sweep_knobs(m_scenario, m_launch, sweep);
        m_view->setSweep(sweep);
        m_start->setText("Stop");
        m_progress->setValue(0);
        m_progress->show();
        say({});
        auto work = [this, sweep, repeats = m_repeats->value()](const Progress& progress) {
            sweepOnThread(sweep, repeats, progress);
        };
        const auto failed = [this](const Error& error) {
            showEnd(error.kind() == ErrorKind::cancelled ? QString() : plainLines(error.what()));
        };
        m_worker.enqueue({{}, std::move(work), [this] { showEnd({}); }, failed});
    } catch (const Error& error) {
        say(QString::fromUtf8(error.what()), true);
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
    run_sweep(sweep, scenario_meter(m_scenario, m_launch, *runner, m_options, repeats),
              {progress.is_cancelled, showProgress});
}

void SweepDialog::showEnd(const QString& error) {
    m_start->setText("Start");
    m_progress->hide();
    m_export->setEnabled(true);
    say(error.isEmpty() ? "Click a point to open its timeline in the main window." : error, !error.isEmpty());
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
        say(QString::fromUtf8(error.what()), true);
    }
}

void SweepDialog::say(const QString& text, bool isError) {
    QPalette colors = palette();
    colors.setColor(QPalette::WindowText, isError ? currentTheme().error : currentTheme().text);
    m_status->setPalette(colors);
    m_status->setText(text);
}

} // namespace smscope
