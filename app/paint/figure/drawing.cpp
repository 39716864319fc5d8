#include "app/paint/figure/drawing.h"

#include "app/paint/figure/tidy_svg.h"
#include "app/support/text.h"
#include "core/base/file.h"
#include "core/base/version.h"

#include <QBuffer>
#include <QFileInfo>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace smscope {
namespace {

/// Refuses to be written once the work is cancelled, which is the only way to stop Qt's image writer.
class CancellableBuffer : public QBuffer {
public:
    explicit CancellableBuffer(const Progress& progress) : m_progress(progress) {}

protected:
    qint64 writeData(const char* bytes, qint64 count) override {
        const bool cancelled = m_progress.is_cancelled && m_progress.is_cancelled();
        return cancelled ? -1 : QBuffer::writeData(bytes, count);
    }

private:
    const Progress& m_progress;
};

QByteArray drawingPng(const Drawing& drawing, const Progress& progress) {
    CancellableBuffer buffer(progress);
    if (!drawingImage(drawing).save(&buffer, "PNG")) {
        progress.check();
        fail(ErrorKind::io, "Cannot encode an image of {}x{} as PNG.", drawing.pixels.width(),
             drawing.pixels.height());
    }
    return buffer.data();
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

bool isFigurePath(const QString& path) {
    return QStringList{"png", "svg", "pdf"}.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive);
}

void saveDrawing(const Drawing& drawing, const QString& path, const Progress& progress) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    QByteArray bytes;
    if (suffix == "png") {
        bytes = drawingPng(drawing, progress);
    } else if (suffix == "svg") {
        bytes = drawingSvg(drawing);
    } else if (suffix == "pdf") {
        bytes = drawingPdf(drawing);
    } else {
        fail(ErrorKind::usage, "Cannot tell the image format of '{}': end its name in .png, .svg or .pdf.",
             path.toStdString());
    }
    progress.check();
    write_file(toPath(path), {bytes.constData(), static_cast<size_t>(bytes.size())});
}

} // namespace smscope
