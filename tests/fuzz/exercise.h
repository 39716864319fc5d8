#pragma once

#include "core/formats/chrome/chrome_writer.h"
#include "core/formats/csv/csv_writer.h"
#include "core/text/report_text.h"
#include "tests/fuzz/input.h"

#include <algorithm>

namespace smscope::fuzz {

/// Whatever opens must also be safe to report and to export.
inline void exercise(const Trace& trace) {
    const Report report(trace, {.all_launches = true});
    report_text(report);
    write_report_json(report, [](std::string_view) {});
    const bool quick = std::ranges::all_of(trace.launches, [](const LaunchTrace& launch) {
        return launch.grid.value_or(Dim3{}).count() <= 100;
    });
    if (quick) {
        write_chrome_trace(trace, [](std::string_view) {});
        write_block_csv(trace, [](std::string_view) {});
    }
}

} // namespace smscope::fuzz
