#include "app/cli/output.h"

#include "app/cli/gui.h"
#include "app/ui/dialogs/export/save_export.h"
#include "core/base/file.h"
#include "core/base/rescue.h"
#include "core/formats/formats.h"
#include "core/trace/trace_file.h"

namespace smscope {
namespace {

void saveAs(const std::shared_ptr<const Trace>& trace, const std::string& path, const Progress& progress) {
    if (format_to_write(path) != nullptr) {
        save_as(path, *trace, {}, progress);
        return;
    }
    ensureGui();
    saveExport(figureOfTrace(trace, Metric::warps, std::nullopt, {}, progress), QString::fromStdString(path),
               progress);
}

} // namespace

void checkOutputPath(const std::string& path) {
    checkExportPath(QString::fromStdString(path));
    check_writable(path);
}

void rejectOverwriting(const std::string& input, const std::string& output) {
    std::error_code absent;
    if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output, absent)) {
        fail(ErrorKind::usage, "Writing {} would replace the input {}. Choose another name.", output, input);
    }
}

void writeOutput(Trace trace, const std::string& path, const Progress& progress) {
    saveAs(std::make_shared<const Trace>(std::move(trace)), path, progress);
}

void writeRecording(Trace trace, const std::string& path, const Progress& progress) {
    const auto recording = std::make_shared<const Trace>(std::move(trace));
    save_or_rescue([&] { saveAs(recording, path, progress); }, "recording.smtrace",
                   [&](const auto& copy) { save_trace(*recording, copy); });
}

} // namespace smscope
