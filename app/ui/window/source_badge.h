#pragma once

#include "core/timeline/timeline.h"

#include <QLabel>

namespace smscope {

/// Says whether the picture was measured, simulated or estimated, and whether it is a what-if.
class SourceBadge : public QLabel {
public:
    SourceBadge();
    void describe(const Timeline& picture);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void fitText();

    Source m_source = Source::simulated;
};

} // namespace smscope
