#include "app/paint/figure/drawing.h"

#include "app/paint/figure/figure.h"
#include "core/base/file.h"
#include "core/base/version.h"

#include <QBuffer>
#include <QFile>
#include <QFileInfo>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

namespace smscope {
namespace {

QByteArray fontFace(const char* file, int weight) {
    QFile font(QStringLiteral(":/fonts/") + file);
    const QByteArray data = font.open(QIODevice::ReadOnly) ? font.readAll().toBase64() : QByteArray();
    return "@font-face{font-family:Inter;font-weight:" + QByteArray::number(weight) +
           ";src:url(data:font/otf;base64," + data + ")}\n";
}

/// Qt writes both coordinates of every corner, though nearly all our lines are level or upright.
QString shortenedPath(QStringView path) {
    QString shorter;
    QStringView lastX;
    QStringView lastY;
    for (const QStringView step : path.tokenize(u' ', Qt::SkipEmptyParts)) {
        const qsizetype comma = std::max<qsizetype>(step.indexOf(u','), 1);
        const QStringView x = step.mid(1, comma - 1);
        const QStringView y = step.mid(comma + 1);
        const bool isLine = step.front() == u'L';
        if (isLine && (x == lastX || y == lastY)) {
            shorter.append(x == lastX ? u'V' : u'H').append(x == lastX ? y : x);
        } else {
            shorter.append(step.front().isLetter() ? QStringView() : QStringView(u" ")).append(step);
        }
        const bool isCorner = isLine || step.front() == u'M';
        lastX = isCorner ? x : QStringView();
        lastY = isCorner ? y : QStringView();
    }
    return shorter;
}

QString withShortPaths(const QString& svg) {
    static const QRegularExpression pathData(R"re(<path [^<>]*? d="([^"]*))re");
    QString shorter;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& path : pathData.globalMatch(svg)) {
        shorter += QStringView(svg).mid(done, path.capturedStart(1) - done);
        shorter += shortenedPath(path.capturedView(1));
        done = path.capturedEnd(1);
    }
    return shorter.append(QStringView(svg).mid(done));
}

/// Qt repeats the whole state of the painter for every group. Drops what only restates a default, and
/// groups with nothing in them, and names fonts for viewers that ignore the embedded one.
QByteArray tidiedSvg(const QByteArray& svg) {
    QString text = withShortPaths(QString::fromUtf8(svg));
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
                                               fontFace("Inter-SemiBold.otf", 600) +
                                               "text{font-variant-ligatures:none}\n</style>");
}

} // namespace

QImage drawingImage(const Drawing& drawing, double reduction) {
    const QSize size = (drawing.pixels * reduction).expandedTo({1, 1});
    QImage image(size, QImage::Format_RGB32);
    if (image.isNull()) {
        fail(ErrorKind::io,
             "There is not enough memory for an image of {}x{}. Choose a smaller size, or SVG or PDF.",
             size.width(), size.height());
    }
    QPainter painter(&image);
    const double scale = drawing.pixels.width() / drawing.size.width() * reduction;
    painter.scale(scale, scale);
    drawing.paint(painter);
    painter.end();
    const int dotsPerMeter = qRound(1000 * image.width() / drawing.millimetres.width());
    image.setDotsPerMeterX(dotsPerMeter);
    image.setDotsPerMeterY(dotsPerMeter);
    image.setText(QStringLiteral("Title"), drawing.title);
    return image;
}

QByteArray drawingSvg(const Drawing& drawing) {
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setViewBox(QRectF(QPointF(), drawing.size));
    generator.setTitle(QStringLiteral("-"));
    generator.setDescription(QStringLiteral("Drawn by smscope"));
    QPainter painter(&generator);
    drawing.paint(painter);
    painter.end();

    // Set here, since Qt rounds the size to pixels, and whether it escapes the title depends on its version.
    const QString size = QStringLiteral(R"(<svg width="%1mm" height="%2mm" )")
                             .arg(drawing.millimetres.width())
                             .arg(drawing.millimetres.height());
    return tidiedSvg(buffer.data())
        .replace("<svg ", size.toUtf8())
        .replace("<title>-", "<title>" + drawing.title.toHtmlEscaped().toUtf8());
}

QByteArray drawingPdf(const Drawing& drawing) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setTitle(drawing.title);
    writer.setCreator("smscope " + QString::fromUtf8(version()));
    writer.setPageSize(QPageSize(drawing.millimetres, QPageSize::Millimeter, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    QPainter painter(&writer);
    const double scale =
        std::max(writer.width() / drawing.size.width(), writer.height() / drawing.size.height());
    painter.scale(scale, scale);
    drawing.paint(painter);
    painter.end();
    return buffer.data();
}

void saveDrawing(const Drawing& drawing, const QString& path, const Progress& progress) {
    if (!isFigurePath(path)) {
        fail(ErrorKind::usage, "Cannot tell the image format of '{}': end its name in .png, .svg or .pdf.",
             path.toStdString());
    }
    const QString suffix = QFileInfo(path).suffix().toLower();
    QByteArray bytes = suffix == "svg"   ? drawingSvg(drawing)
                       : suffix == "pdf" ? drawingPdf(drawing)
                                         : QByteArray();
    if (QBuffer buffer(&bytes); suffix == "png" && !drawingImage(drawing).save(&buffer, "PNG")) {
        fail(ErrorKind::io, "Cannot encode '{}' as PNG.", path.toStdString());
    }
    progress.check();
    write_file(path.toStdU16String(), {bytes.constData(), static_cast<size_t>(bytes.size())});
}

} // namespace smscope
