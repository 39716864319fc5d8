#include "app/cli/output.h"

#include "app/cli/command.h"
#include "app/paint/figure/save.h"

namespace smscope {

void checkOutputPath(const std::string& path) {
    checkExportPath(QString::fromStdString(path));
    std::error_code unreadable;
    if (const auto folder = std::filesystem::path(path).parent_path();
        !folder.empty() && !is_directory(folder, unreadable)) {
        fail(ErrorKind::io, "Cannot write '{}': there is no folder '{}'.", path, folder.string());
    }
}

void writeOutput(Trace trace, const std::string& path, const Progress& progress) {
    const QString file = QString::fromStdString(path);
    checkExportPath(file);
    if (isDataPath(file)) {
        saveData(trace, file, {}, progress);
        return;
    }
    ensureGui();
    saveFigure(
        figureOfTrace(std::make_shared<const Trace>(std::move(trace)), Metric::warps, std::nullopt, progress),
        file, progress);
}

} // namespace smscope
