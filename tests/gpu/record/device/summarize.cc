// smscope-summarize TRACE [--blocks]: the trace as JSON, for check.py.

#include "core/base/json.h"
#include "core/trace/launch_stats.h"
#include "core/trace/trace_file.h"

#include <iostream>

int main(int argc, char** argv) try {
    using namespace smscope;
    const Trace trace = load_trace(argc > 1 ? argv[1] : "");
    const bool with_blocks = argc > 2;
    Json launches = Json::array();
    for (const LaunchTrace& launch : trace.launches) {
        constexpr std::array details{"complete", "ends_inferred", "on_demand", "unrecorded"};
        const BlockShape shape = launch.shape.value_or(BlockShape{});
        Json entry{{"name", launch.name},
                   {"tags", launch.tags.by_key()},
                   {"detail", details.at(static_cast<size_t>(launch.detail))},
                   {"process", launch.process},
                   {"stream", launch.stream},
                   {"issued", json_or_null(launch.issued)},
                   {"start", launch.time.start},
                   {"end", launch.time.end},
                   {"grid", launch.grid.value_or(Dim3{}).count()},
                   {"threads", shape.threads.count()},
                   {"regs", shape.regs},
                   {"smem", shape.smem_bytes},
                   {"blocks", launch.blocks.size()},
                   {"dropped", launch.dropped_blocks},
                   {"distorted", launch.measurements->distorted},
                   {"probed", json_or_null(launch.measurements->probed_ns)},
                   {"unprobed", json_or_null(launch.measurements->unprobed_ns)}};
        if (with_blocks) {
            entry["peak"] = json_or_null(launch_stats(trace, launch).peak_blocks_per_sm);
            for (const Block& block : launch.blocks) {
                entry["rows"].push_back({block.index, block.sm, block.start, block.end});
            }
        }
        launches.push_back(std::move(entry));
    }
    Json spans = Json::array();
    for (const Span& span : trace.spans) {
        spans.push_back({{"name", span.name}, {"start", span.time.start}, {"end", span.time.end}});
    }
    std::cout << dump_json(
        {{"launches", launches}, {"spans", spans}, {"notes", worded(trace.notes, Voice::command_line)}});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
