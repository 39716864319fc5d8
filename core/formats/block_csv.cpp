#include "core/formats/block_csv.h"

#include "core/base/file.h"
#include "core/formats/facts.h"

#include <fmt/format.h>

#include <algorithm>

namespace smscope {

std::string csv_text_cell(std::string_view text) {
    // An apostrophe in front is what spreadsheets take to mean text.
    const bool guard = text.find_first_of("=+-@' \t\r\n") == 0;
    const bool quote = text.find_first_of(",;\"\t\r\n") != std::string_view::npos || text.starts_with('#') ||
                       text.ends_with(' ');
    std::string cell = quote ? "\"" : "";
    cell += guard ? "'" : "";
    for (const char letter : text) {
        cell.append(letter == '"' ? 2 : 1, letter);
    }
    return quote ? cell + '"' : cell;
}

void write_block_csv(const Trace& trace, const TextSink& sink, const Progress& progress,
                     const BlockFilter& filter) {
    check_export_size(trace, filter);
    const bool in_ns = trace.unit == TimeUnit::nanoseconds;
    const bool with_clocks = in_ns && std::ranges::any_of(trace.launches, [](const auto& launch) {
                                 return !launch.clocks.empty();
                             });
    fmt::memory_buffer text;
    const auto out = fmt::appender(text);
    fmt::format_to(out, "launch,block,sm,{}{},launch_index,source,device{},launch_details,device_details\n",
                   in_ns ? "start_ns,end_ns" : "start_cycles,end_cycles",
                   with_clocks ? ",start_clock,end_clock" : "", records_are_warps(trace) ? ",simd" : "");

    std::vector<bool> device_described(trace.devices.size());
    std::vector<Block> estimate;
    bool any = false;
    for (size_t index = 0; index < trace.launches.size(); ++index) {
        const LaunchTrace& launch = trace.launches[index];
        if (!filter.keeps(launch.time)) {
            continue;
        }
        const auto device = static_cast<size_t>(launch.device);
        const std::string name = csv_text_cell(launch.name);
        const std::string labels = fmt::format(",{},{},{}", index, to_string(launch.source), device);
        const std::vector<Block>& blocks = blocks_to_export(trace, launch, estimate, progress);
        bool described = false;
        for (size_t i = 0; i < blocks.size(); ++i) {
            const Block& block = blocks[i];
            if (!filter.keeps(block)) {
                continue;
            }
            fmt::format_to(out, "{},{},{},{},{}", name, block.index, block.sm, block.start, block.end);
            if (with_clocks && i < launch.clocks.size()) {
                fmt::format_to(out, ",{},{}", launch.clocks[i].start, launch.clocks[i].end);
            } else if (with_clocks) {
                text.append(std::string_view(",,"));
            }
            text.append(labels);
            if (records_are_warps(trace)) {
                fmt::format_to(out, ",{}", block.simd_or_zero());
            }
            // The details stand once, in cells, so that the file stays a plain table.
            if (described) {
                text.append(std::string_view(",,\n"));
            } else {
                fmt::format_to(
                    out, ",{},{}\n", facts_text(launch_facts(launch)),
                    device_described[device] ? "" : csv_text_cell(facts_text(device_facts(trace, device))));
                any = described = device_described[device] = true;
            }
            if (text.size() > export_piece_bytes) {
                sink({text.data(), text.size()});
                text.clear();
                progress.step((double(index) + double(i) / double(blocks.size())) /
                                  double(trace.launches.size()),
                              "Writing blocks");
            }
        }
    }
    if (!any) {
        fail(ErrorKind::bad_input, "There is no block to write. {}",
             filter.time || !filter.sms.empty() ? "Widen the range or the set of SMs."
                                                : "The trace has only whole kernels: export it as .json or "
                                                  ".smtrace, or supply its device and shapes.");
    }
    sink({text.data(), text.size()});
}

void save_block_csv(const Trace& trace, const std::filesystem::path& path, const Progress& progress,
                    const BlockFilter& filter) {
    AtomicFile file(path);
    write_block_csv(trace, [&](std::string_view text) { file.write(text); }, progress, filter);
    file.commit();
}

} // namespace smscope
