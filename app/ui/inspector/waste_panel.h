#pragma once

#include "core/analysis/kernel_ranking.h"

#include <QWidget>

class QVBoxLayout;

namespace smscope {

/// The few kernels of a program that waste the most, each as a link to its worst launch.
class WastePanel : public QWidget {
    Q_OBJECT

public:
    WastePanel();

    /// Hides itself if there are none.
    void setRanking(const std::vector<KernelGroup>& groups, TimeUnit unit);

Q_SIGNALS:
    void launchChosen(size_t launch);

private:
    QVBoxLayout* m_ranking;
};

} // namespace smscope
