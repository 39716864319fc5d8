#pragma once

class QWidget;

namespace smscope {

class Preferences;

/// A few lines on how to read the picture. It shows until the user dismisses it, which is remembered.
QWidget* makeGuideCard(Preferences& preferences);

} // namespace smscope
