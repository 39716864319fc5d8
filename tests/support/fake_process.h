#pragma once

#include "gpu/cuda/inject/exchange/cuda_settings.h"
#include "gpu/cuda/inject/exchange/hook_records.h"
#include "gpu/cuda/twin/stamp.h"
#include "gpu/record/spool/writer.h"

#include <vector>

namespace smscope::test {

using Word = unsigned long long;

/// The first word of a twin's record.
inline Word twin_start(Word timer, unsigned sm) {
    const Word high = timer >> 32 << twin::stamp_time_shift | twin_tag << twin::stamp_tag_shift | sm;
    return high << 32 | (timer & UINT32_MAX);
}

struct FakeBlock {
    std::int64_t start = 0; ///< Nanoseconds on the host's clock. For twins, 0 if it never started.
    std::int64_t end = 0;
    unsigned sm = 0;
    unsigned slot = 0;
};

/// Writes to a spool folder what the injected library would, for an H100 whose SMs count 2 cycles a ns.
class FakeProcess {
public:
    explicit FakeProcess(const std::string& folder) : writer(folder) {}

    /// Each GPU's timer has a base of its own.
    void use_gpu(int ordinal, char identity) {
        gpu_ = ordinal;
        timer_base_ = 1'798'000'000'000'000'000 + identity * std::int64_t{1'000'000'000};
        writer.write(
            spool::Gpu{.ordinal = ordinal, .sm_count = 132, .architecture = {"sm_90"}, .uuid = {identity}},
            "NVIDIA H100 80GB HBM3");
        writer.write(spool::Clock{ordinal, 32, 0, timer_base_});
    }

    spool::TextId text(const std::string& words) {
        const auto id = static_cast<spool::TextId>(std::hash<std::string>{}(words));
        writer.write(spool::Text{id}, words);
        return id;
    }

    /// A launch of 256-thread blocks for the caller to adjust and write. Its call is logged.
    spool::Launch issue(const std::string& symbol, std::uint32_t blocks, std::int64_t host_ns,
                        std::int64_t thread = 1) {
        writer.write(spool::Call{++last_id_, thread, host_ns});
        return {.claim = last_id_,
                .call = last_id_,
                .symbol = text(symbol),
                .gpu = gpu_,
                .grid = {blocks},
                .block = {256},
                .regs = 32,
                .smem_bytes = 0,
                .records = {.depth = spool::Depth::blocks, .bytes_each = sizeof(hooks::BlockRecord)}};
    }

    /// Writes the launch and the hooks' records. `marker` is when the stream passed it; 0 for none.
    void run(spool::Launch launch, const std::vector<FakeBlock>& blocks, std::int64_t marker = 0) {
        std::string bytes;
        for (const FakeBlock& block : blocks) {
            const auto clock = [&](std::int64_t ns) {
                return static_cast<Word>(2 * ns) + Word{block.sm} * 7'000'000;
            };
            const hooks::BlockRecord record{timer(block.start) << hooks::timer_shift |
                                                block.sm << hooks::slot_bits | block.slot,
                                            clock(block.start), timer(block.end), clock(block.end)};
            bytes.append(reinterpret_cast<const char*>(&record), launch.records.bytes_each);
        }
        launch.records.bytes = bytes.size();
        writer.write(launch);
        fetch({.claim = launch.claim, .end_marker_ns = marker}, bytes);
    }

    /// What a twin writes for these blocks.
    [[nodiscard]] std::string twin_records(const std::vector<FakeBlock>& blocks) const {
        std::string bytes;
        for (const FakeBlock& block : blocks) {
            const std::array record{block.start != 0 ? twin_start(timer(block.start), block.sm) : 0,
                                    block.end != 0 ? timer(block.end) : 0};
            bytes.append(reinterpret_cast<const char*>(record.data()), sizeof record);
        }
        return bytes;
    }

    /// The entry's markers are given on the host's clock.
    void fetch(spool::Fetched entry, const std::string& records = {}) {
        entry.offset = writer.reserve_blocks(records.size());
        for (std::int64_t* marker : {&entry.start_marker_ns, &entry.end_marker_ns}) {
            *marker += *marker != 0 ? timer_base_ : 0;
        }
        if (writer.write_blocks(entry.offset, records)) {
            writer.write(entry);
        }
    }

    spool::Writer writer;

private:
    [[nodiscard]] Word timer(std::int64_t ns) const {
        return static_cast<Word>(timer_base_) + static_cast<Word>(ns) / 32 * 32;
    }

    int gpu_ = 0;
    std::int64_t timer_base_ = 0;
    std::uint64_t last_id_ = 0;
};

inline spool::Launch starts_only(spool::Launch launch) {
    launch.records = {.depth = spool::Depth::starts, .bytes_each = sizeof(Word)};
    return launch;
}

/// Its records lie at `offset` in its claim's.
inline spool::Launch twinned(spool::Launch launch, std::uint64_t offset = 0) {
    constexpr std::uint32_t bytes_each = 2 * sizeof(Word);
    launch.records = {.depth = spool::Depth::blocks,
                      .bytes_each = bytes_each,
                      .offset = offset,
                      .bytes = static_cast<std::uint64_t>(launch.grid.count()) * bytes_each};
    return launch;
}

} // namespace smscope::test
