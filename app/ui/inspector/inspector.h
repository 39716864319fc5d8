#pragma once

#include "app/paint/scene/scene.h"
#include "app/support/worker.h"

#include <QTimer>
#include <QWidget>

class QLabel;

namespace smscope {

class ComparisonPanel;
class FactList;
class FindingsPanel;
class ProgramPanel;
class Session;
class SummaryPanel;
class TimelineView;
class Workers;

/// The window's right side: what the picture means. It is worked out in the background, after the picture
/// is painted. It also keeps the baseline or prediction that the picture is set against.
class Inspector : public QWidget {
    Q_OBJECT

public:
    Inspector(Session& session, TimelineView& view, Workers& workers);

    /// Null unpins. A baseline and the prediction exclude each other.
    void setBaseline(TimelinePtr baseline);
    void setShowsPrediction(bool show);
    [[nodiscard]] bool hasBaseline() const { return m_baseline != nullptr; }
    [[nodiscard]] bool showsPrediction() const { return m_predicting; }
    /// What changed against the baseline, for a figure; empty without one.
    [[nodiscard]] QList<QStringList> changes() const;

    /// True between a new picture and the start of the work on it.
    [[nodiscard]] bool waiting() const { return m_soon.isActive(); }
    [[nodiscard]] SummaryPanel& summary() const { return *m_summary; }
    [[nodiscard]] FindingsPanel& findings() const { return *m_findings; }

Q_SIGNALS:
    void referenceChanged();
    void launchChosen(size_t launch);

private:
    void notePicture(bool sameSubject);
    void summarize();
    void explain();
    void arrangeFor(bool program);
    void rankKernels();
    void updateReference();
    void showFinding(const std::optional<WordedFinding>& finding);
    void showDescription();
    void showSelection();

    Session& m_session;
    TimelineView& m_view;
    TimelinePtr m_baseline;
    bool m_predicting = false;
    size_t m_summarizedLaunch = 0;
    QTimer m_soon;

    QWidget* m_about;
    QLabel* m_title;
    QLabel* m_description;
    ComparisonPanel* m_comparison;
    QLabel* m_prediction;
    ProgramPanel* m_program;
    SummaryPanel* m_summary;
    FindingsPanel* m_findings;
    QWidget* m_selection;
    QLabel* m_selectionTitle;
    FactList* m_selectionFacts;

    Worker m_summarizer;
    Worker m_explainer;
    Worker m_ranker;
    Worker m_comparer;
};

} // namespace smscope
