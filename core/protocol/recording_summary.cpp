#include "core/protocol/recording_summary.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <fmt/core.h>

#include <algorithm>

namespace smscope {

std::string recording_summary(const Trace& trace) {
    if (trace.launches.empty()) {
        return "There is no trace to write.";
    }
    std::vector<std::string> parts;
    for (const auto& [detail, label] : {std::pair{BlockDetail::complete, "measured"},
                                        {BlockDetail::ends_inferred, "with ends inferred"},
                                        {BlockDetail::on_demand, "with kernel times only"},
                                        {BlockDetail::unrecorded, "unrecorded"}}) {
        if (const auto count = std::ranges::count(trace.launches, detail, &LaunchTrace::detail); count > 0) {
            parts.push_back(fmt::format("{} {}", format_count(count), label));
        }
    }
    const std::int64_t blocks = stored_block_count(trace);
    return fmt::format(
        "Recorded {}{} launch{}: {}.", blocks > 0 ? format_count(blocks, "block") + " in " : "",
        format_count(std::ssize(trace.launches)), trace.launches.size() == 1 ? "" : "es", join(parts, ", "));
}

std::vector<std::string> recording_report(const Trace& trace, Voice voice) {
    std::vector<std::string> sentences = worded(trace.notes, voice);
    sentences.push_back(recording_summary(trace));
    return sentences;
}

} // namespace smscope
