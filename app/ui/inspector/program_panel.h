#pragma once

#include "core/analysis/kernel_ranking.h"
#include "core/analysis/time_split.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QVBoxLayout;

namespace smscope {

/// Where a recorded program's time went, and the kernels that waste the most of it.
class ProgramPanel : public QWidget {
    Q_OBJECT

public:
    ProgramPanel();

    void setSplits(const Trace& trace, const std::vector<TimeSplit>& splits);
    void setRanking(const std::vector<KernelGroup>& groups, TimeUnit unit);
    [[nodiscard]] GroupBy grouping() const;
    /// The typed text, matched against what the kernels are grouped by.
    [[nodiscard]] LaunchFilter filter() const;

Q_SIGNALS:
    void rankingAsked();
    void launchChosen(size_t launch);

private:
    QVBoxLayout* m_splits;
    QComboBox* m_grouping;
    QLineEdit* m_filter;
    QVBoxLayout* m_ranking;
};

} // namespace smscope
