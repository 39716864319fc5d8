#pragma once

#include "app/model/workspace.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace smscope {

class ComparisonPanel;
class FindingsPanel;
class ProgramPanel;
class SelectionPanel;
class SummaryPanel;
class TimelineView;
class WastePanel;

/// The window's right side: it shows what Analysis and Counterpart make of the picture, and marks that on the
/// view.
class Inspector : public QWidget {
public:
    Inspector(Workspace& workspace, TimelineView& view);

    /// What changed against the baseline, for a figure; empty without one.
    [[nodiscard]] QList<QStringList> changes() const;

private:
    void followAnalysis();
    void followCounterpart();
    void followPanels();
    void showSummary();
    void showExplanation(const Explanation& explanation);
    void putFirst(QWidget* panel);
    void showFinding(const std::optional<WordedFinding>& finding);
    void showSelection();

    Workspace& m_workspace;
    TimelineView& m_view;

    ComparisonPanel* m_comparison;
    QLabel* m_prediction;
    ProgramPanel* m_program;
    SummaryPanel* m_summary;
    FindingsPanel* m_findings;
    WastePanel* m_waste;
    SelectionPanel* m_selection;
    QPushButton* m_toKnobs;
};

} // namespace smscope
