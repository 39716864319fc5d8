#pragma once

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/device/catalogue.h"
#include "core/formats/input/input_file.h"
#include "core/trace/trace.h"

#include <algorithm>
#include <string>

namespace smscope::test {

/// A persistent kernel's turns, measured on an H100: "attention" (cuDNN), "matmul" (cuBLAS) or "triton". The
/// file has a row for each warp, in order: its block, index, SM, start and end, and then `site:time` for the
/// end of each turn but the last.
inline Trace turn_recording(const std::string& name) {
    const Progress progress;
    InputFile file("tests/data/h100/turns_" + name + ".csv.gz", progress);
    const auto number = [](std::string_view text) { return std::stoll(std::string(text)); };
    LaunchTrace launch{.name = name};
    Inside& inside = launch.inside.edit();
    for (const std::string_view row : split(trim(file.text()), '\n')) {
        const auto cells = split(row, ',');
        const Warp warp{number(cells[3]), number(cells[4]), static_cast<std::uint32_t>(number(cells[0])),
                        static_cast<std::uint16_t>(number(cells[1]))};
        inside.warps.push_back(warp);
        if (warp.index == 0) {
            launch.blocks.push_back(
                {warp.start, warp.end, warp.block, static_cast<std::uint16_t>(number(cells[2]))});
        }
        Block& block = launch.blocks.back();
        block.start = std::min(block.start, warp.start);
        block.end = std::max(block.end, warp.end);

        constexpr size_t first_stamp = 5;
        if (cells.size() > first_stamp) {
            const auto label =
                inside.label_index({RangeLabel::Kind::turn, split(cells[first_stamp], ':')[0]});
            Ticks start = warp.start;
            for (size_t i = first_stamp; i <= cells.size(); ++i) {
                const Ticks end = i < cells.size() ? number(split(cells[i], ':')[1]) : warp.end;
                inside.ranges.push_back({start, end, warp.block, warp.index, label});
                start = end;
            }
        }
    }
    const auto blocks = static_cast<std::uint32_t>(launch.blocks.size());
    launch.grid = Dim3{blocks};
    launch.shape = BlockShape{.threads = {static_cast<std::uint32_t>(32 * inside.warps.size() / blocks)}};
    Trace trace{.devices = {find_device("h100")}, .launches = {launch}};
    normalize_times(trace);
    return trace;
}

} // namespace smscope::test
