#pragma once

#include "core/analysis/report.h"

namespace smscope {

std::string report_text(const Report& report);
/// docs/report-json.md lists the keys.
void write_report_json(const Report& report, const std::function<void(std::string_view)>& write);

} // namespace smscope
