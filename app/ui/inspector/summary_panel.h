#pragma once

#include "app/ui/inspector/summary.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace smscope {

class FactList;

class SummaryPanel : public QWidget {
    Q_OBJECT

public:
    SummaryPanel();
    void setSummary(const Summary& summary);
    [[nodiscard]] const Summary& summary() const { return m_summary; }

Q_SIGNALS:
    void probeTimingAsked();

private:
    Summary m_summary;
    FactList* m_whole;
    QLabel* m_launchName;
    FactList* m_launch;
    FactList* m_details;
    QPushButton* m_timeProbe;
    QLabel* m_notes;
};

} // namespace smscope
