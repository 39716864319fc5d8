#pragma once

#include "app/model/analysis.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace smscope {

class TimelineView;

/// Chooses the part of a program that is analysed: a step or a GPU from its lists, or whatever range is
/// selected on the view. The view is told of that part, and goes to a step that was chosen here.
class PartChooser : public QWidget {
public:
    PartChooser(Analysis& analysis, TimelineView& view);

private:
    void showExplanation(const Explanation& explanation);
    void listSteps(const Explanation& explanation);
    void listGpus(const Explanation& explanation);
    /// Empty for the whole trace.
    void chooseStep(std::optional<size_t> step);
    void chooseGpu(std::optional<int> device);
    void followSelection();

    Analysis& m_analysis;
    TimelineView& m_view;
    QComboBox* m_steps;
    QComboBox* m_gpus;
    QLabel* m_hint;
    QPushButton* m_typical;
    size_t m_typicalStep = 0;
    bool m_goesToPart = false; ///< Once its time is known.
};

} // namespace smscope
