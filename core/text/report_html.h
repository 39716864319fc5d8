#pragma once

#include "core/analysis/report.h"
#include "core/text/finding_text.h"

#include <functional>

namespace smscope {

struct PagePicture {
    std::string png_base64;
    int width = 0; ///< As shown, in CSS pixels.
    int height = 0;
};

/// One figure, laid out once for a laptop and once for a phone.
struct PageFigure {
    PagePicture wide;
    PagePicture narrow;
};

/// Draws a finding's place or, given null, all of the report's scope.
using PageFigureDrawer = std::function<PageFigure(const WordedFinding*)>;

/// The report as one page that holds all that it shows. It has no script, and its policy lets a browser load
/// nothing. Whatever comes from the trace stays text.
std::string report_html(const Report& report, const PageFigureDrawer& draw);

} // namespace smscope
