#include "app/paint/figure/report_page.h"

#include "app/paint/bands/band_list.h"
#include "app/paint/figure/color_counts.h"
#include "app/paint/figure/figure.h"
#include "app/paint/picture/picture.h"
#include "app/support/text.h"
#include "core/base/file.h"
#include "core/text/report_html.h"
#include "core/trace/covering.h"

#include <QBuffer>
#include <QPainter>

#include <algorithm>

namespace smscope {
namespace {

/// The time that explains a finding: a gap with what is around it, or else all of its launch too.
TimeWindow windowOfFinding(const Finding& finding, const Trace& trace) {
    if (is_of_whole_gpu(finding.kind)) {
        return windowAround(finding.where, 0.2);
    }
    const TimeRange launch = trace.launches[finding.launch.value()].time;
    return windowAround(covering(launch, finding.where), 0.1);
}

/// Null for the report's whole scope.
Scene sceneForPage(const Report& report, const TimelinePtr& timeline, const WordedFinding* finding) {
    Scene scene = figureOf(timeline).scene;
    scene.scope.device = report.scope().device;
    if (const std::optional<TimeRange> time = report.scope().time) {
        scene.window = windowAround(*time, 0);
    }
    // The strip shows all SMs, which is all that a program's small figures have room for.
    const bool knowsSms = !timeline->rows().empty();
    scene.options.setShown("blocks", knowsSms && !is_program(report.trace));
    scene.options.setShown("strip", knowsSms);
    scene.options.setShown("occupancy", knowsSms);
    if (finding != nullptr) {
        const TimeWindow window = windowOfFinding(*finding, report.trace);
        const TimeWindow whole = scene.wholeWindow();
        scene.window = {
            std::max(window.start, std::min(whole.start, static_cast<double>(finding->where.start))),
            window.end};
        scene.scope.device = report.trace.launches[finding->launch.value()].device;
        scene.highlighted = *finding;
        scene.options.setShown("host", is_of_whole_gpu(finding->kind));
    }
    return scene;
}

/// What each panel needs to be read, in CSS pixels.
int heightForPage(const Scene& scene) {
    const Timeline& timeline = *scene.timeline;
    const ViewOptions& options = scene.options;
    int height = 70 + 20 * static_cast<int>(std::min<size_t>(timeline.tracks().size(), 7));
    height += options.shows("strip") ? 100 : 0;
    height += options.shows("occupancy") ? 100 : 0;
    height += options.shows("blocks") ? 260 : 0;
    height += options.shows("host") && !timeline.trace().host.empty() ? 150 : 0;
    return height;
}

/// The commonest colours that can be told apart. A chart loses little by keeping only these, and takes a
/// third of the bytes. Qt's own choice is a fixed cube of colours, which it dithers.
QList<QRgb> paletteOf(const QImage& image) {
    ColorCounts counts;
    counts.add(image);
    QList<QRgb> palette;
    for (const QRgb color : counts.commonestFirst()) {
        const auto isAlike = [&](QRgb other) {
            return std::abs(qRed(color) - qRed(other)) + std::abs(qGreen(color) - qGreen(other)) +
                       std::abs(qBlue(color) - qBlue(other)) <
                   16;
        };
        if (palette.size() < 256 && std::ranges::none_of(palette, isAlike)) {
            palette << color;
        }
    }
    return palette;
}

PagePicture pictureForPage(Scene scene, int width, int pixelsPerUnit, const Progress& progress) {
    scene = refined(std::move(scene), width, progress);
    QSize size(width, heightForPage(scene));
    const Picture picture(scene, QRect({}, size - QSize(4, 4)), bandKinds());
    // With no SMs to draw, no band stretches to fill the height.
    if (const std::vector<TimePlot> plots = picture.timePlots();
        scene.timeline->rows().empty() && !plots.empty()) {
        size.setHeight(plots.back().rect.bottom() + 4);
    }
    const auto paint = [&](QPainter& painter) {
        painter.fillRect(QRect({}, size), scene.theme.background);
        picture.paint(painter, nullptr, progress);
        picture.paintSelection(painter);
    };
    const QImage image = drawingImage({.size = size, .pixels = size * pixelsPerUnit, .paint = paint});
    QBuffer png;
    if (!image.convertToFormat(QImage::Format_Indexed8, paletteOf(image)).save(&png, "PNG")) {
        fail(ErrorKind::io, "Cannot encode the report's figures as PNG.");
    }
    return {png.data().toBase64().toStdString(), size.width(), size.height()};
}

} // namespace

bool isPagePath(const QString& path) {
    return path.endsWith(".html", Qt::CaseInsensitive);
}

void saveReportPage(const Report& report, const TimelinePtr& timeline, const QString& path,
                    const Progress& progress) {
    constexpr int laptopWidth = 1000;
    constexpr int phoneWidth = 380;
    // Sharp on a dense screen too, unless so many figures would make the page large.
    const int laptopDensity = report.findings.size() <= 10 ? 2 : 1;
    const auto draw = [&](const WordedFinding* finding) {
        const Scene scene = sceneForPage(report, timeline, finding);
        return PageFigure{pictureForPage(scene, laptopWidth, laptopDensity, progress),
                          pictureForPage(scene, phoneWidth, 2, progress)};
    };
    write_file(toPath(path), report_html(report, draw));
}

} // namespace smscope
