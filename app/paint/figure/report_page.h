#pragma once

#include "app/paint/scene/scene.h"
#include "core/analysis/report.h"

namespace smscope {

/// Whether the path ends in .html.
bool isPagePath(const QString& path);

/// Writes the report as one self-contained page, whole or not at all, with a figure for each finding.
/// `timeline` is of the report's trace. It works on any thread, and throws Error.
void saveReportPage(const Report& report, const TimelinePtr& timeline, const QString& path,
                    const Progress& progress = {});

} // namespace smscope
