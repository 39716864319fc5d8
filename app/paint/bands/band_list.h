#pragma once

#include "app/paint/picture/band.h"

namespace smscope {

/// Every band of the timeline's picture, from the top.
std::span<const BandKind> bandKinds();
/// Those that the user can hide, for `--panels`, menus and settings.
std::vector<BandKind> panelKinds();

} // namespace smscope
