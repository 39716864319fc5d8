// The part of Timeline's construction that deals blocks out to rows and slots.

#include "core/timeline/timeline.h"

#include <queue>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace smscope {
namespace {

struct RowBlock {
    Ticks start = 0;
    Ticks end = 0;
    BlockId id = 0;
    std::uint32_t launch = 0;
};

/// An SM's blocks are nearly always in order already, which insertion handles in linear time.
void sort_by_start(std::vector<RowBlock>& blocks) {
    size_t budget = 16 * blocks.size();
    for (size_t i = 1; i < blocks.size(); ++i) {
        const RowBlock block = blocks[i];
        size_t place = i;
        for (; place > 0 && blocks[place - 1].start > block.start; --place) {
            blocks[place] = blocks[place - 1];
        }
        blocks[place] = block;
        if (i - place > budget) {
            std::ranges::stable_sort(blocks, {}, &RowBlock::start);
            return;
        }
        budget -= i - place;
    }
}

/// Gives each block the lowest free slot, and notes every change of residency.
class RowPacker {
public:
    explicit RowPacker(const std::vector<LaunchSummary>& launches)
        : counts_(launches.size()), slots_used_(launches.size()) {
        std::ranges::transform(launches, std::back_inserter(weights_), &LaunchSummary::weight);
    }

    /// By launch: the highest slot given to it, plus one.
    [[nodiscard]] const std::vector<int>& slots_used() const { return slots_used_; }

    void pack(const std::vector<RowBlock>& blocks, Row& row) {
        free_ = {};
        owner_ = 0; // So that a row comes out the same whichever was packed before it.
        slot_sizes_.clear();
        slot_of_.resize(blocks.size());
        row.residency.reserve(2 * blocks.size());
        for (size_t i = 0; i < blocks.size(); ++i) {
            retire_until(blocks[i].start, row);
            slot_of_[i] = admit(blocks[i], row);
        }
        retire_until(INT64_MAX, row);
        row.residency.finish();

        row.slots.resize(slot_sizes_.size());
        for (size_t slot = 0; slot < slot_sizes_.size(); ++slot) {
            row.slots[slot].reserve(slot_sizes_[slot]);
        }
        for (size_t i = 0; i < blocks.size(); ++i) {
            row.slots[slot_of_[i]].push_back(blocks[i].id);
        }
    }

    /// Packs a row of waves again, so that each slot holds those of one SIMD.
    void split_by_simd(const Timeline& timeline, const std::vector<RowBlock>& waves, Row& row) {
        std::map<int, std::vector<RowBlock>> by_simd;
        for (const RowBlock& wave : waves) {
            by_simd[timeline.block(timeline.ref_of(wave.id, wave.launch)).simd_or_zero()].push_back(wave);
        }
        row.slots.clear();
        for (const auto& [simd, its_waves] : by_simd) {
            Row part;
            pack(its_waves, part);
            std::ranges::move(part.slots, std::back_inserter(row.slots));
            row.simds.resize(row.slots.size(), simd);
        }
        for (const RowBlock& wave : waves) {
            slots_used_[wave.launch] = std::max(slots_used_[wave.launch], static_cast<int>(row.slots.size()));
        }
    }

private:
    struct Resident {
        Ticks end = 0;
        int slot = 0;
        std::uint32_t launch = 0;

        bool operator>(const Resident& other) const { return end > other.end; }
    };

    int admit(const RowBlock& block, Row& row) {
        int slot = static_cast<int>(slot_sizes_.size());
        if (free_.empty()) {
            slot_sizes_.push_back(0);
        } else {
            slot = free_.top();
            free_.pop();
        }
        ++slot_sizes_[slot];
        residents_.push({std::max(block.start, block.end), slot, block.launch});
        slots_used_[block.launch] = std::max(slots_used_[block.launch], slot + 1);
        level_ += weights_[block.launch];
        if (++counts_[block.launch] > counts_[owner_]) {
            owner_ = block.launch;
        }
        row.residency.append(block.start, level_, owner_);
        return slot;
    }

    void retire_until(Ticks time, Row& row) {
        while (!residents_.empty() && residents_.top().end <= time) {
            const Resident leaving = residents_.top();
            residents_.pop();
            free_.push(leaving.slot);
            level_ -= weights_[leaving.launch];
            --counts_[leaving.launch];
            if (!residents_.empty() && counts_[residents_.top().launch] > counts_[owner_]) {
                owner_ = residents_.top().launch;
            }
            row.residency.append(leaving.end, level_, owner_);
        }
    }

    std::vector<int> weights_;
    std::vector<int> counts_; ///< Resident blocks by launch.
    std::vector<int> slots_used_;
    std::priority_queue<Resident, std::vector<Resident>, std::greater<>> residents_;
    std::priority_queue<int, std::vector<int>, std::greater<>> free_;
    std::vector<size_t> slot_sizes_;
    std::vector<int> slot_of_;
    int level_ = 0;
    std::uint32_t owner_ = 0;
};

int group_of(const std::vector<std::vector<int>>& groups, int sm) {
    const auto found =
        std::ranges::find_if(groups, [&](const auto& group) { return std::ranges::count(group, sm) > 0; });
    return found == groups.end() ? -1 : static_cast<int>(found - groups.begin());
}

} // namespace

void Timeline::make_rows() {
    std::vector<std::vector<char>> present(devices_.size());
    for (size_t i = 0; i < launches_.size(); ++i) {
        std::vector<char>& ids = present[launches_[i].device];
        for (const Block& block : blocks_[i]) {
            if (block.sm >= ids.size()) {
                ids.resize(block.sm + 1U);
            }
            ids[block.sm] = 1;
        }
    }
    for (size_t d = 0; d < devices_.size(); ++d) {
        const Device& device = trace_->devices[d];
        // Idle SMs get rows too, unless the ids are sparse: then nothing tells which ids exist.
        if (const auto count = static_cast<size_t>(std::clamp(device.sm_count, 0, max_sm_count));
            present[d].size() <= count) {
            present[d].assign(count, 1);
        }
        devices_[d].first_row = rows_.size();
        for (int sm = 0; sm < static_cast<int>(present[d].size()); ++sm) {
            if (present[d][sm] != 0) {
                rows_.push_back({static_cast<int>(d), sm, group_of(device.gpcs, sm),
                                 group_of(device.cluster_groups, sm)});
            }
        }
        devices_[d].row_count = rows_.size() - devices_[d].first_row;
    }
}

void Timeline::fill_rows(const Progress& progress) {
    std::vector<std::vector<std::uint32_t>> row_of(devices_.size());
    for (std::uint32_t r = 0; r < rows_.size(); ++r) {
        row_of[rows_[r].device].resize(rows_[r].sm + 1U);
        row_of[rows_[r].device].back() = r;
    }
    const auto for_each_block = [&](auto visit) {
        for (size_t i = 0; i < launches_.size(); ++i) {
            const std::uint32_t* rows = row_of[launches_[i].device].data();
            BlockId id = first_ids_[i];
            for (const Block& block : blocks_[i]) {
                visit(rows[block.sm], id++);
            }
        }
    };
    std::vector<size_t> sizes(rows_.size());
    for_each_block([&](size_t row, BlockId) { ++sizes[row]; });
    std::vector<std::vector<BlockId>> ids(rows_.size());
    for (size_t r = 0; r < rows_.size(); ++r) {
        ids[r].reserve(sizes[r]);
    }
    for_each_block([&](size_t row, BlockId id) { ids[row].push_back(id); });

    std::atomic<size_t> next_row = 0;
    const auto pack_rows = [&](const Progress& its_progress) {
        RowPacker packer(launches_);
        std::vector<RowBlock> blocks;
        for (size_t r = next_row++; r < rows_.size(); r = next_row++) {
            its_progress.step(static_cast<double>(r) / static_cast<double>(rows_.size()), "Indexing blocks");
            blocks.resize(ids[r].size());
            BlockRef ref;
            for (size_t i = 0; i < blocks.size(); ++i) {
                ref = ref_of(ids[r][i], ref.launch);
                blocks[i] = {block(ref).start, block(ref).end, ids[r][i],
                             static_cast<std::uint32_t>(ref.launch)};
            }
            ids[r] = std::vector<BlockId>(); // Freed as we go, to keep the peak of memory down.
            sort_by_start(blocks);
            packer.pack(blocks, rows_[r]);
            if (records_are_warps(*trace_)) {
                packer.split_by_simd(*this, blocks, rows_[r]);
            }
        }
        return packer.slots_used();
    };
    const auto note_slots = [&](const std::vector<int>& slots) {
        for (size_t i = 0; i < slots.size(); ++i) {
            launches_[i].slots = std::max(launches_[i].slots, slots[i]);
        }
    };

    constexpr size_t blocks_per_thread = 10'000;
    constexpr size_t max_threads = 8;
    std::vector<std::future<std::vector<int>>> helpers;
    while (helpers.size() + 1 < std::min({block_count() / blocks_per_thread, max_threads,
                                          size_t{std::thread::hardware_concurrency()}})) {
        helpers.push_back(std::async(std::launch::async, pack_rows, Progress()));
    }
    try {
        note_slots(pack_rows(progress));
    } catch (...) {
        next_row = rows_.size(); // Stops the helpers, which their futures then wait for.
        throw;
    }
    for (auto& helper : helpers) {
        note_slots(helper.get());
    }
}

} // namespace smscope
