#include "app/paint/figure/save.h"

#include "core/formats/block_csv.h"
#include "core/formats/chrome_trace.h"
#include "core/trace/trace_file.h"

#include <QFileInfo>

#include <cmath>

namespace smscope {

bool isDataPath(const QString& path) {
    return QStringList{"smtrace", "csv", "json"}.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive);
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
    const QString suffix = QFileInfo(path).suffix().toLower();
    const std::filesystem::path file = path.toStdU16String();
    if (suffix == "csv") {
        save_block_csv(trace, file, progress, filter);
    } else if (suffix == "json") {
        save_chrome_trace(trace, file, progress, filter);
    } else {
        save_trace(trace, file, progress);
    }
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
