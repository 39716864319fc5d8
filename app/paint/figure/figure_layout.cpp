// A figure is laid out once, in units, and scaled to each format's own. What fixes the unit is the text: a
// printed size in points where the user gave one or a width, and otherwise a size that suits the pixels.

#include "app/paint/figure/figure_layout.h"

#include "app/paint/moment/viewpoint.h"
#include "app/support/text.h"

#include <cmath>

namespace smscope {
namespace {

constexpr double mmPerInch = 25.4;

struct FigureScale {
    int fontPixels = 12;
    double pixelsPerUnit = 1;
};

QSizeF millimetresOf(const Figure& figure) {
    const double mmPerPixel = figure.widthMm > 0 ? figure.widthMm / figure.size.width() : mmPerInch / 96;
    return QSizeF(figure.size) * mmPerPixel;
}

/// 0 for a figure that is not meant for print.
double printedPoints(const Figure& figure, double widthMm) {
    if (figure.fontPoints > 0) {
        return figure.fontPoints;
    }
    return figure.widthMm > 0 ? std::clamp(widthMm / 16, 6.0, std::max(7.0, widthMm / 30)) : 0;
}

FigureScale scaleForPrint(QSizeF pixels, double widthMm, double points) {
    FigureScale scale;
    scale.pixelsPerUnit = points / 72 * mmPerInch / widthMm * pixels.width() / scale.fontPixels;
    return scale;
}

FigureScale scaleForScreen(QSizeF pixels) {
    constexpr int smallestFont = 11;
    constexpr QSizeF smallestLayout(480, 360);
    const double font = std::sqrt(pixels.width() * pixels.height()) / 92;
    // Whole pixels for each unit keep thin lines even.
    const double whole = std::max(1.0, std::floor(font / smallestFont));
    return {.fontPixels = std::max(smallestFont, qRound(font / whole)),
            .pixelsPerUnit = std::min(
                {whole, pixels.width() / smallestLayout.width(), pixels.height() / smallestLayout.height()})};
}

/// The moment that the insets show, on one of the SMs that the figure was given. Without them it marks
/// nothing.
std::optional<TimeCursor> cursorOfFigure(const Figure& figure) {
    if (!showsMoment(figure.insets)) {
        return std::nullopt;
    }
    const Scene& scene = figure.scene;
    Vantage vantage = vantageOf(scene);
    const std::vector<Row>& rows = scene.timeline->rows();
    const auto given = std::ranges::find_first_of(rows, scene.sms, {}, &Row::sm);
    if (given != rows.end() && std::ranges::count(scene.sms, rows[vantage.row].sm) == 0) {
        vantage.row = static_cast<size_t>(given - rows.begin());
    }
    return TimeCursor{static_cast<double>(vantage.time), vantage.row};
}

} // namespace

QString sizeText(const Figure& figure) {
    const QSizeF mm = millimetresOf(figure);
    return toQt(fmt::format("{} × {} pixels, {:.0f} × {:.0f} mm, {:.0f} dpi", figure.size.width(),
                            figure.size.height(), mm.width(), mm.height(),
                            figure.size.width() / mm.width() * mmPerInch));
}

FigureLayout layOutFigure(Figure figure, const Progress& progress) {
    const QSizeF pixels = figure.size;
    const QSizeF mm = millimetresOf(figure);
    const double points = printedPoints(figure, mm.width());
    const FigureScale scale = points > 0 ? scaleForPrint(pixels, mm.width(), points) : scaleForScreen(pixels);
    const QSizeF size = pixels / scale.pixelsPerUnit;
    if (size.width() < 24 * scale.fontPixels || size.height() < 16 * scale.fontPixels) {
        fail(ErrorKind::usage,
             "Text of {:.3g} pt leaves no room for the chart in a figure of {:.0f} x {:.0f} mm. Make the "
             "text smaller, or the figure larger.",
             points, mm.width(), mm.height());
    }
    if (size.width() > 40'000 || size.height() > 40'000) {
        fail(ErrorKind::usage,
             "The text would be too small to see in this figure. Make it larger, or the figure smaller.");
    }
    figure.scene.fontPixels = scale.fontPixels;
    figure.scene.minimap = false;
    if (figure.findingsToPick) {
        std::vector<WordedFinding>& findings = figure.scene.findings;
        std::erase_if(findings,
                      [&](const Finding& each) { return !figure.scene.window.overlaps(each.where); });
        findings.resize(std::min(findings.size(), *figure.findingsToPick));
    }
    figure.scene = refined(std::move(figure.scene), static_cast<int>(size.width()), progress);
    figure.scene.cursor = cursorOfFigure(figure);
    // The rows stay on the first SMs, among which is the one that an inset shows.
    figure.scene.findsTail = figure.scene.findsTail && !figure.insets.contains("sm");
    return {std::move(figure), size, mm};
}

} // namespace smscope
