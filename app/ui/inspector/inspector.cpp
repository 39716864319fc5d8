#include "app/ui/inspector/inspector.h"

#include "app/model/session.h"
#include "app/paint/scene/describe.h"
#include "app/support/text.h"
#include "app/support/widgets/fact_list.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/scrolling.h"
#include "app/support/workers.h"
#include "app/ui/inspector/comparison_panel.h"
#include "app/ui/inspector/findings_panel.h"
#include "app/ui/inspector/program_panel.h"
#include "app/ui/inspector/summary_panel.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "core/analysis/estimated_stats.h"
#include "core/base/units.h"
#include "core/run/replay.h"

#include <QVBoxLayout>

#include <algorithm>

namespace smscope {
namespace {

/// Lets figures keep coming while a knob is dragged.
constexpr std::chrono::milliseconds analysisGrace(150);

} // namespace

Inspector::Inspector(Session& session, TimelineView& view, Workers& workers)
    : m_session(session), m_view(view), m_about(makeCard()), m_title(makeParagraph({}, Tone::strong)),
      m_description(makeParagraph({})), m_comparison(new ComparisonPanel), m_prediction(makeParagraph({})),
      m_program(new ProgramPanel), m_summary(new SummaryPanel), m_findings(new FindingsPanel),
      m_selection(new QWidget), m_selectionTitle(new ElidedLabel(Tone::heading)),
      m_selectionFacts(new FactList) {
    m_description->setObjectName("description");
    m_prediction->setObjectName("prediction");
    m_selectionTitle->setObjectName("selectionTitle");
    m_about->layout()->addWidget(m_title);
    m_about->layout()->addWidget(m_description);
    auto* selected = new QWidget;
    QVBoxLayout* selectedColumn = makeColumn(selected, 4);
    selectedColumn->setContentsMargins(14, 8, 14, 8);
    selectedColumn->addWidget(m_selectionTitle);
    selectedColumn->addWidget(m_selectionFacts);
    makeColumn(m_selection, 0)->addWidget(makeRule());
    m_selection->layout()->addWidget(selected);
    // The selection stays in sight, however long the rest is.
    QVBoxLayout* column = makeColumn(this, 0);
    column->addWidget(
        makeScrollingPage({m_about, m_comparison, m_prediction, m_program, m_summary, m_findings}, 14), 1);
    column->addWidget(m_selection);
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_about, m_comparison, m_prediction, m_program, m_selection}) {
        part->hide();
    }
    for (Worker* worker : {&m_summarizer, &m_explainer, &m_ranker, &m_comparer}) {
        workers.watch(*worker);
    }

    // Posted events, the picture's repaint among them, come before a timer.
    m_soon.setSingleShot(true);
    m_soon.setInterval(1);
    connect(&m_soon, &QTimer::timeout, this, [this] {
        summarize();
        explain();
        updateReference();
    });
    connect(&session, &Session::pictureChanged, this, &Inspector::notePicture);
    connect(&session, &Session::setupChanged, this, [this] {
        showDescription();
        if (m_session.picture() && m_session.currentLaunch() != m_summarizedLaunch) {
            summarize();
        }
    });
    connect(&view, &TimelineView::selectionChanged, this, &Inspector::showSelection);
    connect(&view, &TimelineView::timelineChanged, this, &Inspector::showSelection);
    connect(&view, &TimelineView::optionsChanged, this, &Inspector::showSelection);
    connect(m_findings, &FindingsPanel::highlightAsked, this, &Inspector::showFinding);
    connect(m_summary, &SummaryPanel::probeTimingAsked, this, [this] { m_session.runAgain(21); });
    connect(m_comparison, &ComparisonPanel::unpinAsked, this, [this] { setBaseline(nullptr); });
    connect(m_program, &ProgramPanel::rankingAsked, this, &Inspector::rankKernels);
    connect(m_program, &ProgramPanel::launchChosen, this, &Inspector::launchChosen);
}

void Inspector::setBaseline(TimelinePtr baseline) {
    m_baseline = std::move(baseline);
    m_predicting = m_predicting && !m_baseline;
    m_comparer.cancelAll();
    m_view.setReference({m_baseline});
    updateReference();
    Q_EMIT referenceChanged();
}

void Inspector::setShowsPrediction(bool show) {
    m_predicting = show;
    setBaseline(show ? nullptr : m_baseline);
}

QList<QStringList> Inspector::changes() const {
    return m_baseline ? m_comparison->table() : QList<QStringList>{};
}

void Inspector::notePicture(bool sameSubject) {
    if (!sameSubject) {
        for (Worker* worker : {&m_summarizer, &m_explainer, &m_ranker, &m_comparer}) {
            worker->cancelAll();
        }
        m_summary->setSummary({});
        m_findings->setMessage("Looking…");
        m_program->hide();
        if (m_predicting) {
            setShowsPrediction(false);
        }
    }
    if (!m_soon.isActive()) {
        m_soon.start();
    }
}

void Inspector::summarize() {
    m_summarizedLaunch = m_session.currentLaunch();
    auto work = [this, trace = m_session.picture()->shared_trace(),
                 launch = m_summarizedLaunch](const Progress&) {
        const LaunchStats stats = launch < trace->launches.size()
                                      ? estimated_stats(*trace, trace->launches[launch])
                                      : LaunchStats{};
        return [this, summary = summaryOf(*trace, launch, stats)]() mutable {
            summary.canTimeProbe = summary.canTimeProbe && m_session.target().isGpu();
            m_summary->setSummary(summary);
        };
    };
    m_summarizer.supersede({{},
                            std::move(work),
                            [](const Job::Delivery& deliver) { deliver(); },
                            [this](const Error& error) { m_summary->setSummary({.notes = {error.what()}}); }},
                           analysisGrace);
}

void Inspector::explain() {
    auto work = [this, trace = m_session.picture()->shared_trace()](const Progress& progress) {
        std::vector<TimeSplit> splits =
            is_program(*trace) ? split_time(*trace, gpu_use(*trace, progress)) : std::vector<TimeSplit>{};
        return [this, trace, splits = std::move(splits), findings = worded_findings(*trace, progress)] {
            m_findings->setFindings(findings, m_session.hasKnobs());
            m_program->setSplits(*trace, splits);
            m_program->setVisible(!splits.empty());
            arrangeFor(!splits.empty());
            if (trace == m_session.picture()->shared_trace()) {
                m_view.setFindings(findings);
                if (!splits.empty()) {
                    rankKernels();
                }
            }
        };
    };
    m_explainer.supersede({"Looking for findings", std::move(work),
                           [](const Job::Delivery& deliver) { deliver(); },
                           [this](const Error& error) { m_findings->setMessage(error.what()); }},
                          analysisGrace);
}

/// A program's findings come before the summary, which is mostly of one launch among many.
void Inspector::arrangeFor(bool program) {
    auto* column = static_cast<QVBoxLayout*>(m_program->parentWidget()->layout());
    QWidget* first = program ? static_cast<QWidget*>(m_findings) : m_summary;
    if (const int place = column->indexOf(m_program) + 1; column->indexOf(first) != place) {
        column->removeWidget(first);
        column->insertWidget(place, first);
    }
}

void Inspector::rankKernels() {
    m_ranker.supersede({"Ranking kernels",
                        [this, trace = m_session.picture()->shared_trace(), grouping = m_program->grouping(),
                         filter = m_program->filter()](const Progress& progress) {
                            return [this, unit = trace->unit,
                                    groups = rank_kernels(*trace, gpu_use(*trace, progress), grouping,
                                                          filter)] { m_program->setRanking(groups, unit); };
                        },
                        [](const Job::Delivery& deliver) { deliver(); }});
}

void Inspector::updateReference() {
    const TimelinePtr picture = m_session.picture();
    m_comparison->setVisible(m_baseline != nullptr);
    m_prediction->setVisible(m_predicting);
    if (!picture) {
        return;
    }
    if (m_baseline) {
        auto work = [this, picture, baseline = m_baseline](const Progress& progress) {
            return [this, comparison = compare(baseline->trace(), picture->trace(), progress)] {
                m_comparison->setComparison(comparison);
            };
        };
        m_comparer.supersede({"Comparing", std::move(work), [](const Job::Delivery& deliver) { deliver(); },
                              [this](const Error& error) { m_findings->setMessage(error.what()); }},
                             analysisGrace);
        return;
    }
    if (!m_predicting) {
        return;
    }
    const auto cannot = [this](const QString& why) {
        m_view.setReference({});
        m_prediction->setText("No prediction: " + why);
    };
    if (picture->source() == Source::simulated ||
        (m_session.target().kind == Target::Kind::whatIf && !m_session.setup().original)) {
        m_comparer.cancelAll();
        cannot("this picture already is the model's.");
        return;
    }
    auto work = [this, picture, metric = m_session.metric()](const Progress& progress) {
        Prediction prediction = predict(picture->trace(), progress);
        const bool replayed = source_of(prediction.trace) != Source::simulated;
        return [this, replayed, error = prediction.error,
                predicted = make_timeline(std::move(prediction.trace), metric, progress)] {
            m_view.setReference({predicted, Reference::Role::prediction, error});
            m_prediction->setText(QString("The prediction misses by %1% of the measured length, at the worst "
                                          "launch start or end.%2")
                                      .arg(100 * error, 0, 'f', 1)
                                      .arg(replayed ? " Its block durations are the measured ones." : ""));
        };
    };
    m_comparer.supersede({"Predicting", std::move(work), [](const Job::Delivery& deliver) { deliver(); },
                          [cannot](const Error& error) { cannot(error.what()); }},
                         analysisGrace);
}

void Inspector::showFinding(const std::optional<WordedFinding>& finding) {
    const Timeline& picture = *m_view.scene().timeline;
    // A tail may be a single block, on a row that is scrolled out of sight.
    if (finding && finding->kind == FindingKind::tail && finding->launch &&
        *finding->launch < picture.launches().size()) {
        if (const std::span<const Block> blocks = picture.blocks(*finding->launch); !blocks.empty()) {
            const auto last = std::ranges::max_element(blocks, {}, &Block::end);
            m_view.select({finding->launch, static_cast<size_t>(last - blocks.begin())});
            m_view.revealSelection();
        }
    }
    m_view.highlight(finding);
}

void Inspector::showDescription() {
    const Scenario& scenario = m_session.scenario();
    m_title->setText(toQt(scenario.title));
    m_title->setVisible(!scenario.title.empty());
    m_description->setText(toQt(scenario.description));
    m_about->setVisible(!scenario.description.empty());
}

void Inspector::showSelection() {
    const Selection& selection = m_view.selection();
    // Where the summary comes first, it already describes the selected launch.
    const bool shown = m_view.scene().timeline &&
                       (selection.block() || selection.range || (selection.launch && !m_program->isHidden()));
    m_selection->setVisible(shown);
    if (!shown) {
        return;
    }
    const Description description = describeSelection(m_view.scene());
    QList<Fact> facts;
    for (const auto& [name, value] : description.rows) {
        facts.append({name, value});
    }
    m_selectionTitle->setText(description.title);
    m_selectionFacts->setFacts(facts);
}

} // namespace smscope
