#include "app/model/open_files.h"

#include "app/model/examples.h"
#include "app/support/text.h"
#include "core/base/file.h"
#include "core/scenario/scenario_file.h"

#include <QFileInfo>

#include <algorithm>

namespace smscope {

QString OpenRequest::title() const {
    const QString first = plainText(QFileInfo(paths.front()).fileName().toStdString());
    return paths.size() > 1 ? first + QString(" and %1 more").arg(paths.size() - 1) : first;
}

QString OpenRequest::reopenablePath() const {
    const bool isOneFile = paths.size() == 1 && !isExample(paths.front());
    return isOneFile ? QFileInfo(paths.front()).absoluteFilePath() : QString();
}

TimelinePtr readTraceFiles(const OpenRequest& request, Metric metric, const Progress& progress) {
    if (isExample(request.paths.front())) {
        return make_timeline(readExampleTrace(request.paths.front()), metric, progress);
    }
    std::vector<std::filesystem::path> files;
    std::ranges::transform(request.paths, std::back_inserter(files), toPath);
    return make_timeline(open_trace(files, request.options, progress), metric, progress);
}

FileContents readFiles(const OpenRequest& request, Metric metric, const Progress& progress) {
    const QString& path = request.paths.front();
    if (isExampleScenario(path)) {
        return readExampleScenario(path);
    }
    if (const QString file = request.reopenablePath(); !file.isEmpty()) {
        if (const std::optional<KernelFile> kernelFile = as_kernel_file(file.toStdString())) {
            // Read now, so that a file that is not there is reported as such.
            read_file(toPath(path));
            return *kernelFile;
        }
        const FileKind kind = kind_of_file(toPath(path));
        if (kind == FileKind::scenario) {
            return load_scenario(toPath(path));
        }
        if (kind == FileKind::compiler_output) {
            return CompilerLog{toQt(read_text_file(toPath(path)))};
        }
    }
    return setupOf(readTraceFiles(request, metric, progress));
}

} // namespace smscope
