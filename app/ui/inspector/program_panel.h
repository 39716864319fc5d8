#pragma once

#include "core/analysis/kernel_ranking.h"
#include "core/analysis/time_split.h"

#include <QWidget>

#include <memory>

class QComboBox;
class QLineEdit;
class QPushButton;
class QVBoxLayout;

namespace smscope {

/// Where a recorded program's time went, and the kernels that waste the most of it.
class ProgramPanel : public QWidget {
    Q_OBJECT

public:
    ProgramPanel();

    void setSplits(std::shared_ptr<const Trace> trace, std::vector<TimeSplit> splits);
    void setRanking(const std::vector<KernelGroup>& groups, TimeUnit unit);
    [[nodiscard]] GroupBy grouping() const;
    /// The typed text, matched against what the kernels are grouped by.
    [[nodiscard]] LaunchFilter filter() const;

Q_SIGNALS:
    void rankingAsked();
    void launchChosen(size_t launch);

private:
    void showMoreSplits();

    std::shared_ptr<const Trace> m_trace; ///< Held only while some of its splits are not shown.
    std::vector<TimeSplit> m_allSplits;
    size_t m_splitsShown = 0;

    QVBoxLayout* m_splits;
    QPushButton* m_moreSplits;
    QComboBox* m_grouping;
    QLineEdit* m_filter;
    QVBoxLayout* m_ranking;
};

} // namespace smscope
