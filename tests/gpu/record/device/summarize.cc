// smscope-summarize TRACE [--blocks | --totals]: the trace as JSON, for check.py.

#include "core/base/json.h"
#include "core/trace/launch_stats.h"
#include "core/trace/trace_file.h"

#include <iostream>

namespace smscope {
namespace {

Json launch_json(const Trace& trace, const LaunchTrace& launch, bool with_blocks) {
    constexpr std::array details{"complete", "ends_inferred", "on_demand", "unrecorded"};
    const BlockShape shape = launch.shape.value_or(BlockShape{});
    Json entry{{"name", launch.name.str()},
               {"tags", launch.tags.by_key()},
               {"detail", details.at(static_cast<size_t>(launch.detail))},
               {"recorder", to_string(launch.recorder)},
               {"process", launch.process},
               {"stream", launch.stream},
               {"start", launch.time.start},
               {"end", launch.time.end},
               {"grid", launch.grid.value_or(Dim3{}).count()},
               {"cluster", launch.cluster.count()},
               {"sms", json_or_null(launch.sms_available)},
               {"threads", shape.threads.count()},
               {"smem", shape.smem_bytes},
               {"blocks", launch.blocks.size()},
               {"dropped", launch.dropped_blocks},
               {"unprobed", json_or_null(launch.measurements->unprobed_ns)},
               {"notes", worded(launch.notes, Voice::plain)}};
    if (with_blocks) {
        entry["peak"] = json_or_null(launch_stats(trace, launch).peak_blocks_per_sm);
        for (const Block& block : launch.blocks) {
            entry["rows"].push_back({block.index, block.sm, block.start, block.end});
        }
    }
    return entry;
}

/// For traces too long to list: how many launches have both ends of all their blocks, and why not the rest.
Json totals_json(const Trace& trace) {
    std::map<std::string, std::int64_t> totals;
    for (const LaunchTrace& launch : trace.launches) {
        const bool is_whole = launch.detail == BlockDetail::complete && launch.dropped_blocks == 0;
        const std::string why_not = launch.notes.empty() ? "" : worded(launch.notes.front(), Voice::plain);
        ++totals[is_whole ? "whole" : launch.name.str() + ": " + why_not];
    }
    return totals;
}

Json summary_json(const Trace& trace, std::string_view option) {
    Json launches = Json::array();
    for (const LaunchTrace& launch : trace.launches) {
        if (option != "--totals") {
            launches.push_back(launch_json(trace, launch, option == "--blocks"));
        }
    }
    Json spans = Json::array();
    for (const Span& span : trace.spans) {
        spans.push_back({{"name", span.name.str()},
                         {"start", span.time.start},
                         {"end", span.time.end},
                         {"track", span.track},
                         {"bytes", span.bytes}});
    }
    return {{"launches", launches},
            {"totals", totals_json(trace)},
            {"spans", spans},
            {"notes", worded(trace.notes, Voice::command_line)}};
}

} // namespace
} // namespace smscope

int main(int argc, char** argv) try {
    const smscope::Trace trace = smscope::load_trace(argc > 1 ? argv[1] : "");
    std::cout << smscope::dump_json(smscope::summary_json(trace, argc > 2 ? argv[2] : ""));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
