// The part of Timeline's construction that makes a row for each SM, deals the blocks out to the rows, and
// has them packed, on several threads if there are many.

#include "core/timeline/row_packer.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace smscope {
namespace {

int group_of(const std::vector<std::vector<int>>& groups, int sm) {
    const auto found =
        std::ranges::find_if(groups, [&](const auto& group) { return std::ranges::count(group, sm) > 0; });
    return found == groups.end() ? -1 : static_cast<int>(found - groups.begin());
}

/// The blocks of each row, in the trace's order.
std::vector<std::vector<BlockId>> blocks_by_row(const Timeline& timeline) {
    const std::vector<Row>& rows = timeline.rows();
    std::vector<std::vector<std::uint32_t>> row_of_sm(timeline.devices().size());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        std::vector<std::uint32_t>& of_device = row_of_sm[rows[row].device];
        of_device.resize(rows[row].sm + 1U);
        of_device.back() = row;
    }
    const auto for_each_block = [&](auto visit) {
        BlockId id = 0;
        for (LaunchIndex launch = 0; launch < timeline.launches().size(); ++launch) {
            const std::uint32_t* its_rows = row_of_sm[timeline.launches()[launch].device].data();
            for (const Block& block : timeline.blocks(launch)) {
                visit(its_rows[block.sm], id++);
            }
        }
    };
    std::vector<size_t> sizes(rows.size());
    for_each_block([&](size_t row, BlockId) { ++sizes[row]; });
    std::vector<std::vector<BlockId>> ids(rows.size());
    for (size_t row = 0; row < rows.size(); ++row) {
        ids[row].reserve(sizes[row]);
    }
    for_each_block([&](size_t row, BlockId id) { ids[row].push_back(id); });
    return ids;
}

void gather_blocks(const Timeline& timeline, const std::vector<BlockId>& ids, std::vector<RowBlock>& blocks) {
    blocks.resize(ids.size());
    BlockRef ref;
    for (size_t i = 0; i < ids.size(); ++i) {
        ref = timeline.ref_of(ids[i], ref.launch);
        const Block& block = timeline.block(ref);
        blocks[i] = {block.start, block.end, ids[i], static_cast<std::uint32_t>(ref.launch)};
    }
}

size_t threads_to_pack(size_t blocks) {
    constexpr size_t blocks_per_thread = 10'000;
    constexpr size_t max_threads = 8;
    return std::min({blocks / blocks_per_thread, max_threads, size_t{std::thread::hardware_concurrency()}});
}

} // namespace

void Timeline::make_rows() {
    std::vector<std::vector<char>> sms_seen(devices_.size());
    for (LaunchIndex launch = 0; launch < launches_.size(); ++launch) {
        std::vector<char>& seen = sms_seen[launches_[launch].device];
        for (const Block& block : blocks(launch)) {
            if (block.sm >= seen.size()) {
                seen.resize(block.sm + 1U);
            }
            seen[block.sm] = 1;
        }
    }
    for (size_t d = 0; d < devices_.size(); ++d) {
        const Device& device = trace_->devices[d];
        std::vector<char>& has_row = sms_seen[d];
        // Idle SMs get rows too, unless the ids are sparse: then nothing tells which ids exist.
        const auto sm_count = static_cast<size_t>(std::clamp(device.sm_count, 0, max_sm_count));
        if (has_row.size() <= sm_count) {
            has_row.assign(sm_count, 1);
        }
        devices_[d].first_row = rows_.size();
        for (int sm = 0; sm < static_cast<int>(has_row.size()); ++sm) {
            if (has_row[sm] != 0) {
                rows_.push_back({.device = static_cast<int>(d),
                                 .sm = sm,
                                 .gpc = group_of(device.gpcs, sm),
                                 .cluster_group = group_of(device.cluster_groups, sm)});
            }
        }
        devices_[d].row_count = rows_.size() - devices_[d].first_row;
    }
}

void Timeline::fill_rows(const Progress& progress) {
    std::vector<std::vector<BlockId>> ids = blocks_by_row(*this);
    std::atomic<size_t> next_row = 0;
    const auto pack_rows = [&](const Progress& its_progress) {
        RowPacker packer(*this);
        std::vector<RowBlock> row_blocks;
        for (size_t r = next_row++; r < rows_.size(); r = next_row++) {
            its_progress.step(static_cast<double>(r) / static_cast<double>(rows_.size()), "Indexing blocks");
            gather_blocks(*this, ids[r], row_blocks);
            ids[r] = std::vector<BlockId>(); // Freed as we go, to keep the peak of memory down.
            packer.pack(row_blocks, rows_[r]);
            if (records_are_warps(*trace_)) {
                packer.split_by_simd(*this, row_blocks, rows_[r]);
            }
        }
        return packer;
    };
    const auto note_slots = [&](const RowPacker& packer) {
        for (size_t i = 0; i < launches_.size(); ++i) {
            launches_[i].slots = std::max(launches_[i].slots, packer.slots_used(i));
        }
    };

    std::vector<std::future<RowPacker>> other_threads;
    while (other_threads.size() + 1 < threads_to_pack(block_count())) {
        other_threads.push_back(std::async(std::launch::async, pack_rows, Progress()));
    }
    try {
        note_slots(pack_rows(progress));
    } catch (...) {
        next_row = rows_.size(); // Stops the other threads, which their futures then wait for.
        throw;
    }
    for (auto& thread : other_threads) {
        note_slots(thread.get());
    }
}

} // namespace smscope
