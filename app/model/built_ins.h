#pragma once

#include <QList>
#include <QString>

#include <string>

namespace smscope {

/// An example or a recording that ships inside the program.
struct Example {
    QString path; ///< ":/examples/tail.json"
    QString title;
    QString description;
};

/// In the order of their file names.
QList<Example> builtInExamples();
QList<Example> builtInRecordings();

inline bool isBuiltIn(const QString& path) {
    return path.startsWith(":/");
}
/// Throws Error if there is none at `path`.
std::string readBuiltIn(const QString& path);

} // namespace smscope
