#pragma once

#include "core/analysis/offer.h"

namespace smscope {

struct OfferText {
    std::string label; ///< For a button: "Try 37,888 B".
    std::string note;
};

/// `shape` is the launch's, before the change.
OfferText offer_text(const Offer& offer, const BlockShape& shape, const Words& words);

/// "48 registers", or bytes in the unit that the shape's own shared memory is shown in, so that the two
/// compare.
std::string resource_amount(const Gain& gain, int amount, const BlockShape& shape);

} // namespace smscope
