#pragma once

#include "core/trace/trace.h"

#include <QLabel>

namespace smscope {

/// Says whether the picture was measured, simulated or estimated.
class SourceBadge : public QLabel {
public:
    SourceBadge();
    void setSource(Source source);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Source m_source = Source::simulated;
};

} // namespace smscope
