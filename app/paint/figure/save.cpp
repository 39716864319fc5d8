#include "app/paint/figure/save.h"

#include "core/formats/formats.h"

#include <QFileInfo>

#include <cmath>

namespace smscope {

bool isDataPath(const QString& path) {
    return format_to_write(path.toStdU16String()) != nullptr;
}

BlockFilter blockFilterOf(const Scene& scene) {
    BlockFilter filter{.sms = scene.sms};
    if (scene.window != scene.wholeWindow()) {
        filter.time = {std::llround(std::floor(scene.window.start)),
                       std::llround(std::ceil(scene.window.end))};
    }
    return filter;
}

void saveData(const Trace& trace, const QString& path, const BlockFilter& filter, const Progress& progress) {
    save_as(path.toStdU16String(), trace, filter, progress);
}

void checkExportPath(const QString& path) {
    if (!isDataPath(path) && !isFigurePath(path)) {
        fail(ErrorKind::usage,
             "Cannot tell the format of '{}': end its name in .smtrace, .png, .svg, .pdf, .csv or .json.",
             path.toStdString());
    }
}

void saveExport(const Figure& figure, const QString& path, const Progress& progress) {
    checkExportPath(path);
    if (isDataPath(path)) {
        saveData(figure.scene.timeline->trace(), path, blockFilterOf(figure.scene), progress);
    } else {
        saveFigure(figure, path, progress);
    }
}

} // namespace smscope
