#pragma once

#include "app/paint/picture/band.h"

namespace smscope {

/// The heading of the streams and the rows, with what their colours mean.
class LegendBand final : public Band {
public:
    using Band::Band;

    void place(Stack& stack, const Room& /*room*/) override { m_heading = stack.heading(); }
    void paint(const Painting& painting) const override;

private:
    [[nodiscard]] QString title(const Painting& painting) const;

    QRect m_heading;
};

} // namespace smscope
