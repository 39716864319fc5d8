#pragma once

#include "app/model/setup.h"
#include "core/formats/open.h"

#include <QStringList>

#include <variant>

namespace smscope {

/// Files to open, with what the user supplies where they are silent. Several files are one trace.
struct OpenRequest {
    QStringList paths;
    OpenOptions options;

    /// "a.json and 7 more"
    [[nodiscard]] QString title() const;
    /// For the list of recent files; empty unless one path would open it again.
    [[nodiscard]] QString reopenablePath() const;
};

struct CompilerLog {
    QString text;
};

/// What files turned out to hold. A trace comes as the Setup that shows it.
using FileContents = std::variant<Setup, Scenario, KernelFile, CompilerLog>;

// These are slow, throw Error, and take examples' paths too.
FileContents readFiles(const OpenRequest& request, Metric metric, const Progress& progress);
TimelinePtr readTraceFiles(const OpenRequest& request, Metric metric, const Progress& progress);

} // namespace smscope
