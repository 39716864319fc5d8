#pragma once

#include "core/trace/trace.h"

#include <QColor>
#include <QFont>

#include <vector>

namespace smscope {

/// Every colour that the program draws with.
struct Theme {
    bool dark = false;
    bool greyscale = false;
    QColor background; ///< Charts, cards and fields.
    QColor panel;      ///< Side panels and bars.
    QColor border;
    QColor grid;
    QColor text;
    QColor mutedText;
    QColor accent;
    QColor warning; ///< Findings and limiters.
    QColor error;
    QColor good;
    QColor neutral;             ///< Bars that carry no meaning by colour.
    std::vector<QColor> series; ///< Told apart with any common colour blindness.

    /// A launch's colour is seriesColor(Timeline::launches()[i].kernel).
    [[nodiscard]] QColor seriesColor(size_t index) const { return series[index % series.size()]; }
    /// For quantities, from 0 to 1. Lightness changes steadily, so it survives greyscale.
    [[nodiscard]] QColor rampColor(double fraction) const;
    /// The text of a source's badge; tint() of it is the fill.
    [[nodiscard]] QColor sourceColor(Source source) const;
    /// `color` at `strength` (0 to 1) over the background.
    [[nodiscard]] QColor tint(const QColor& color, double strength) const;
};

const Theme& lightTheme();
const Theme& darkTheme();
/// For print.
const Theme& greyscaleTheme();

/// The theme of the window, which applyTheme() sets; the light one before that. UI thread only.
const Theme& currentTheme();
void setCurrentTheme(const Theme& theme);

inline constexpr int defaultFontPixels = 13;

/// The built-in font (Inter), in normal or QFont::DemiBold weight. Any thread, once a QGuiApplication exists.
QFont uiFont(int pixelSize = defaultFontPixels, QFont::Weight weight = QFont::Normal);

} // namespace smscope
