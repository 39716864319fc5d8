#include "app/model/built_ins.h"

#include "app/support/text.h"
#include "core/scenario/scenario_file.h"
#include "core/trace/trace_file.h"

#include <QDir>
#include <QFile>

namespace smscope {
namespace {

QList<Example> listBuiltIns(const QString& folder, const QString& pattern, void (*describe)(Example&)) {
    QList<Example> found;
    for (const QFileInfo& file : QDir(folder).entryInfoList({pattern}, QDir::Files, QDir::Name)) {
        Example& entry = found.emplace_back(Example{file.filePath()});
        try {
            describe(entry);
        } catch (const Error& error) {
            entry.description = error.what();
        }
        if (entry.title.isEmpty()) {
            entry.title = file.completeBaseName();
        }
    }
    return found;
}

} // namespace

std::string readBuiltIn(const QString& path) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        fail(ErrorKind::io, "There is no built-in file {}.", path.toStdString());
    }
    return file.readAll().toStdString();
}

QList<Example> builtInExamples() {
    return listBuiltIns(":/examples", "*.json", [](Example& entry) {
        const Scenario scenario = parse_scenario(readBuiltIn(entry.path), entry.path.toStdString());
        entry.title = toQt(scenario.title);
        entry.description = toQt(scenario.description);
    });
}

QList<Example> builtInRecordings() {
    return listBuiltIns(":/recordings", "*.smtrace", [](Example& entry) {
        // A file cut short still gives its first chunks, and the title is among them.
        constexpr size_t enoughForTitle = size_t{32} << 10;
        const std::string bytes = readBuiltIn(entry.path);
        entry.title = toQt(
            decode_trace(std::string_view(bytes).substr(0, enoughForTitle), entry.path.toStdString()).title);
    });
}

} // namespace smscope
