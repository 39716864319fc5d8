#include "app/export/figure.h"

#include "app/export/figure_painter.h"
#include "core/base/file.h"
#include "core/base/version.h"

#include <QBuffer>
#include <QFile>
#include <QFileInfo>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

#include <cmath>

namespace smscope {
namespace {

QByteArray fontFace(const char* file, int weight) {
    QFile font(QStringLiteral(":/fonts/") + file);
    const QByteArray data = font.open(QIODevice::ReadOnly) ? font.readAll().toBase64() : QByteArray();
    return "@font-face{font-family:Inter;font-weight:" + QByteArray::number(weight) +
           ";src:url(data:font/otf;base64," + data + ")}\n";
}

/// Qt repeats the whole state of the painter for every group. Drops what only restates a default, and
/// groups with nothing in them, and names fonts for viewers that ignore the embedded one.
QByteArray tidiedSvg(const QByteArray& svg) {
    QString text = QString::fromUtf8(svg);
    static const QRegularExpression emptyGroup(R"(<g [^<>]*>\s*</g>\s*)");
    static const QRegularExpression groupTag(R"(<g [^<>]*>)");
    static const QRegularExpression restated(
        R"re(\s(?:(?:fill|stroke)-opacity="1"|font-style="normal"|transform="matrix\(1,0,0,1,0,0\)"|font-(?:family|size|weight)="[^"]*"))re");
    text.remove(emptyGroup);
    QString tidy;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& tag : groupTag.globalMatch(text)) {
        tidy += QStringView(text).mid(done, tag.capturedStart() - done);
        tidy += tag.captured().remove(restated);
        done = tag.capturedEnd();
    }
    tidy += QStringView(text).mid(done);
    // Text is escaped, so a tag's opening can only be Qt's own.
    static const QRegularExpression family(R"re((<text [^<>]*font-family=")[^"]*)re");
    tidy.replace(family, R"(\1Inter, Helvetica, Arial, sans-serif)");
    return tidy.toUtf8().replace("<defs>", "<defs>\n<style>\n" + fontFace("Inter-Regular.otf", 400) +
                                               fontFace("Inter-SemiBold.otf", 600) + "</style>");
}

QImage imageOf(const FigureLayout& layout, double reduction) {
    const QSize size = (layout.figure.size * reduction).expandedTo({1, 1});
    QImage image(size, QImage::Format_RGB32);
    if (image.isNull()) {
        fail(ErrorKind::io,
             "There is not enough memory for an image of {}x{}. Choose a smaller size, or SVG or PDF.",
             size.width(), size.height());
    }
    QPainter painter(&image);
    painter.scale(layout.scale * reduction, layout.scale * reduction);
    paintFigure(painter, layout);
    painter.end();
    return image;
}

} // namespace

Figure figureOf(TimelinePtr timeline) {
    Figure figure;
    figure.scene.options.metric = timeline->metric();
    figure.scene.findsTail = timeline->launches().size() <= few_kernels;
    figure.scene.timeline = std::move(timeline);
    figure.scene.window = figure.scene.wholeWindow();
    return figure;
}

Figure comparisonFigure(TimelinePtr baseline, TimelinePtr current, QList<QStringList> changes) {
    Figure figure = figureOf(std::move(current));
    figure.scene.reference.timeline = std::move(baseline);
    figure.scene.window = figure.scene.wholeWindow();
    figure.size = {1600, 1200};
    figure.table = std::move(changes);
    return figure;
}

Figure figureOfView(const Scene& scene) {
    Figure figure;
    figure.scene = scene;
    figure.scene.firstRow = std::round(scene.firstRow);
    return figure;
}

QImage renderFigure(const Figure& figure, const Progress& progress) {
    const FigureLayout layout = layOutFigure(figure, progress);
    QImage image = imageOf(layout, 1);
    const int dotsPerMeter = qRound(1000 * image.width() / layout.millimetres.width());
    image.setDotsPerMeterX(dotsPerMeter);
    image.setDotsPerMeterY(dotsPerMeter);
    image.setText(QStringLiteral("Title"), titleOf(figure));
    return image;
}

QImage renderPreview(const Figure& figure, QSize room, const Progress& progress) {
    const double fit =
        std::min(1.0 * room.width() / figure.size.width(), 1.0 * room.height() / figure.size.height());
    // Twice as fine as it is shown, so that thin rows average out as they would on paper.
    return imageOf(layOutFigure(figure, progress), std::min(1.0, 2 * fit));
}

QByteArray figureSvg(const Figure& figure, const Progress& progress) {
    const FigureLayout layout = layOutFigure(figure, progress);
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setViewBox(QRectF(QPointF(), layout.size));
    generator.setTitle(QStringLiteral("-"));
    generator.setDescription(QStringLiteral("Drawn by smscope"));
    QPainter painter(&generator);
    paintFigure(painter, layout);
    painter.end();

    // Set here, since Qt rounds the size to pixels, and whether it escapes the title depends on its version.
    const QString size = QStringLiteral(R"(<svg width="%1mm" height="%2mm" )")
                             .arg(layout.millimetres.width())
                             .arg(layout.millimetres.height());
    return tidiedSvg(buffer.data())
        .replace("<svg ", size.toUtf8())
        .replace("<title>-", "<title>" + titleOf(figure).toHtmlEscaped().toUtf8());
}

QByteArray figurePdf(const Figure& figure, const Progress& progress) {
    const FigureLayout layout = layOutFigure(figure, progress);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setTitle(titleOf(figure));
    writer.setCreator("smscope " + QString::fromUtf8(version()));
    writer.setPageSize(QPageSize(layout.millimetres, QPageSize::Millimeter, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    QPainter painter(&writer);
    const double scale =
        std::max(writer.width() / layout.size.width(), writer.height() / layout.size.height());
    painter.scale(scale, scale);
    paintFigure(painter, layout);
    painter.end();
    return buffer.data();
}

bool isFigurePath(const QString& path) {
    return QStringList{"png", "svg", "pdf"}.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive);
}

void saveFigure(const Figure& figure, const QString& path, const Progress& progress) {
    if (!isFigurePath(path)) {
        fail(ErrorKind::usage, "Cannot tell the image format of '{}': end its name in .png, .svg or .pdf.",
             path.toStdString());
    }
    const QString suffix = QFileInfo(path).suffix().toLower();
    QByteArray bytes = suffix == "svg"   ? figureSvg(figure, progress)
                       : suffix == "pdf" ? figurePdf(figure, progress)
                                         : QByteArray();
    if (QBuffer buffer(&bytes); suffix == "png" && !renderFigure(figure, progress).save(&buffer, "PNG")) {
        fail(ErrorKind::io, "Cannot encode '{}' as PNG.", path.toStdString());
    }
    progress.check();
    write_file(path.toStdU16String(), {bytes.constData(), static_cast<size_t>(bytes.size())});
}

} // namespace smscope
