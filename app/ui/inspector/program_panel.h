#pragma once

#include "core/analysis/time_split.h"

#include <QWidget>

#include <memory>

class QPushButton;
class QVBoxLayout;

namespace smscope {

class PartChooser;

/// Where a program's time went, under the choice of the part that is analysed.
class ProgramPanel : public QWidget {
public:
    explicit ProgramPanel(PartChooser* chooser);

    void setSplits(std::shared_ptr<const Trace> trace, std::vector<TimeSplit> splits);

private:
    void showMoreSplits();

    std::shared_ptr<const Trace> m_trace; ///< Held only while some of its splits are not shown.
    std::vector<TimeSplit> m_allSplits;
    size_t m_splitsShown = 0;

    QVBoxLayout* m_splits;
    QPushButton* m_moreSplits;
};

} // namespace smscope
