#pragma once

#include "gpu/record/spool/record_view.h"
#include "gpu/record/spool/writer.h"

#include <vector>

namespace smscope::test {

struct FakeBlock {
    std::int64_t start = 0; ///< Nanoseconds on the host's clock.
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
        writer.write(spool::Gpu{.ordinal = ordinal, .compute = 90, .sm_count = 132, .uuid = {identity}},
                     "NVIDIA H100 80GB HBM3");
        writer.write(spool::Clock{ordinal, 32, 0, timer_base_});
    }

    /// A launch of 256-thread blocks for the caller to adjust and write. Its call is logged.
    spool::Launch issue(const std::string& symbol, std::uint32_t blocks, std::int64_t host_ns) {
        const auto name = static_cast<std::uint32_t>(std::hash<std::string>{}(symbol));
        writer.write(spool::Name{name}, symbol);
        writer.write(spool::Call{++last_id_, 1, host_ns});
        return {.id = last_id_,
                .call = last_id_,
                .name = name,
                .gpu = gpu_,
                .grid = {blocks},
                .block = {256},
                .regs = 32,
                .smem_bytes = 0,
                .hooks = spool::Hooks::starts_and_ends,
                .record_words = 4,
                .exit_hooked = true};
    }

    /// Writes the launch and its records. `marker` is when the stream passed it; 0 for none.
    void run(const spool::Launch& launch, const std::vector<FakeBlock>& blocks, std::int64_t marker = 0) {
        using Word = unsigned long long;
        std::string bytes;
        for (const FakeBlock& block : blocks) {
            const auto timer = [&](std::int64_t ns) {
                return static_cast<Word>(timer_base_) + static_cast<Word>(ns) / 32 * 32;
            };
            const auto clock = [&](std::int64_t ns) {
                return static_cast<Word>(2 * ns) + Word{block.sm} * 7'000'000;
            };
            const spool::BlockRecord record{timer(block.start) << spool::timer_shift |
                                                block.sm << spool::slot_bits | block.slot,
                                            clock(block.start), timer(block.end), clock(block.end)};
            bytes.append(reinterpret_cast<const char*>(&record),
                         spool::RecordView::bytes_for(1, launch.record_words));
        }
        writer.write(launch);
        if (const std::uint64_t offset = writer.reserve_blocks(bytes.size());
            writer.write_blocks(offset, bytes)) {
            writer.write(spool::Drained{launch.id, offset, marker != 0 ? timer_base_ + marker : 0});
        }
    }

    spool::Writer writer;

private:
    int gpu_ = 0;
    std::int64_t timer_base_ = 0;
    std::uint64_t last_id_ = 0;
};

inline spool::Launch starts_only(spool::Launch launch) {
    launch.hooks = spool::Hooks::starts;
    launch.record_words = 1;
    launch.exit_hooked = false;
    return launch;
}

} // namespace smscope::test
