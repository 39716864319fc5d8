#include "core/base/file.h"
#include "core/trace/block_columns.h"
#include "core/trace/chunk.h"
#include "core/trace/trace_file.h"
#include "core/trace/trace_json.h"

#include <algorithm>

namespace smscope {
namespace {

// Small enough that a cut file loses little, and that a reader can decode while the rest arrives.
constexpr size_t blocks_per_chunk = 32768;
constexpr size_t records_per_chunk = 1024;

using ByteSink = std::function<void(std::string_view)>;

template <typename Item, typename ToJson>
void write_records(const ByteSink& sink, std::string_view tag, const std::vector<Item>& items, ToJson to_json,
                   const Progress& progress) {
    for (size_t first = 0; first < items.size(); first += records_per_chunk) {
        progress.check();
        Json list = Json::array();
        for (size_t i = first; i < std::min(items.size(), first + records_per_chunk); ++i) {
            list.push_back(to_json(items[i]));
        }
        sink(encode_chunk(tag, dump_json(list)));
    }
}

void write_blocks(const ByteSink& sink, const Trace& trace, const Progress& progress) {
    const auto total = static_cast<double>(stored_block_count(trace));
    std::string runs;
    size_t pending = 0;
    size_t written = 0;
    const auto flush = [&] {
        sink(encode_chunk(blocks_tag, runs));
        runs.clear();
        written += std::exchange(pending, 0);
        progress.step(static_cast<double>(written) / total, "Writing blocks");
    };
    for (size_t index = 0; index < trace.launches.size(); ++index) {
        const LaunchTrace& launch = trace.launches[index];
        for (size_t first = 0; first < launch.blocks.size();) {
            const size_t count = std::min(launch.blocks.size() - first, blocks_per_chunk - pending);
            encode_block_run(runs, index, launch, first, count);
            first += count;
            pending += count;
            if (pending == blocks_per_chunk) {
                flush();
            }
        }
    }
    if (pending > 0) {
        flush();
    }
}

} // namespace

void encode_trace(const Trace& trace, const ByteSink& sink, const Progress& progress) {
    sink(encode_trace_header());
    sink(encode_chunk(metadata_tag, dump_json(metadata_to_json(trace))));
    const auto launch_with_count = [](const LaunchTrace& launch) {
        Json json = launch_trace_to_json(launch);
        json["stored_blocks"] = launch.blocks.size();
        return json;
    };
    write_records(sink, launches_tag, trace.launches, launch_with_count, progress);
    write_records(sink, spans_tag, trace.spans, span_to_json, progress);
    write_blocks(sink, trace, progress);
    sink(encode_chunk(end_tag, ""));
}

void save_trace(const Trace& trace, const std::filesystem::path& path, const Progress& progress) {
    AtomicFile file(path);
    encode_trace(trace, [&](std::string_view bytes) { file.write(bytes); }, progress);
    file.commit();
}

} // namespace smscope
