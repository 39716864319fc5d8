#pragma once

#include "app/model/summary.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QVBoxLayout;

namespace smscope {

class FactList;

/// Shows a Summary: the figures of the trace and of its chosen launch, over their notes.
class SummaryPanel : public QWidget {
    Q_OBJECT

public:
    SummaryPanel();
    void setSummary(const Summary& summary);

Q_SIGNALS:
    void probeTimingAsked();
    void phaseTableAsked();
    void fixAsked(smscope::Fix fix);

private:
    void showNotes();
    void showFixes(const QList<Fix>& fixes);

    QStringList m_allNotes;
    qsizetype m_mostNotesShown = 0;
    QList<Fix> m_shownFixes;

    FactList* m_whole;
    QLabel* m_launchName;
    FactList* m_launch;
    FactList* m_details;
    QPushButton* m_timeProbe;
    QPushButton* m_showPhases;
    QLabel* m_notes;
    QPushButton* m_moreNotes;
    QVBoxLayout* m_fixes;
};

} // namespace smscope
