#include "gpu/record/inferred_ends.h"

#include "core/base/math.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

/// An SM has four schedulers, and a row of warp slots has one slot at each. Blocks take turns in giving
/// their first warp to each scheduler.
constexpr int slots_per_row = 4;

/// The resident block that must have left, or most likely has, for `block` to start.
auto displaced_by(const Block& block, std::vector<Block*>& resident, const EndClues& clues) {
    // `resident` is in order of start. A block that has only just started cannot have been replaced.
    const auto young = std::ranges::find_if(
        resident, [&](const Block* other) { return double(block.start - other->start) <= clues.refill_ns; });
    if (const auto holder = std::ranges::find(resident.begin(), young, block.simd, &Block::simd);
        holder != young) {
        return holder;
    }
    const auto in_row =
        std::ranges::find(resident.begin(), young, block.simd_or_zero() / slots_per_row,
                          [](const Block* other) { return other->simd_or_zero() / slots_per_row; });
    const bool full = std::ssize(resident) == clues.blocks_per_sm;
    if (in_row != young && (full || clues.warps_per_block % slots_per_row == 0)) {
        return in_row;
    }
    return full ? resident.begin() : resident.end();
}

/// Ends the blocks that a later start displaced, and returns the others. `blocks` are one SM's, by start.
std::vector<Block*> end_displaced(std::span<Block*> blocks, const EndClues& clues,
                                  std::vector<Ticks>& durations) {
    std::vector<Block*> resident;
    for (Block* block : blocks) {
        if (const auto gone = displaced_by(*block, resident, clues); gone != resident.end()) {
            const Ticks apart = block->start - (*gone)->start;
            (*gone)->end =
                (*gone)->start + std::max({apart - std::llround(clues.refill_ns), apart / 2LL, 1LL});
            durations.push_back((*gone)->end - (*gone)->start);
            resident.erase(gone);
        }
        resident.push_back(block);
    }
    return resident;
}

} // namespace

void infer_ends(std::span<Block> blocks, const EndClues& clues) {
    std::vector<std::vector<Block*>> by_sm;
    for (Block& block : blocks) {
        by_sm.resize(std::max<size_t>(by_sm.size(), block.sm + 1));
        by_sm[block.sm].push_back(&block);
    }
    std::vector<Ticks> durations;
    std::vector<Block*> last_wave;
    for (auto& on_sm : by_sm) {
        std::ranges::stable_sort(on_sm, {}, &Block::start);
        const auto resident = end_displaced(on_sm, clues, durations);
        last_wave.insert(last_wave.end(), resident.begin(), resident.end());
    }
    if (last_wave.empty()) {
        return;
    }

    // Nothing displaced these, so they outlasted the launch's last start. They get the typical duration,
    // or the whole launch where no block was seen to end; the last of them ends with the launch.
    Block* last = *std::ranges::max_element(last_wave, {}, &Block::start);
    std::optional<Ticks> typical;
    if (!durations.empty()) {
        typical = std::llround(median(std::move(durations), Middle::upper));
    }
    const Ticks launch_end =
        std::max(last->start + 1, clues.launch_end.value_or(last->start + typical.value_or(1)));
    for (Block* block : last_wave) {
        const Ticks earliest = std::max(block->start + 1, last->start - Ticks{std::llround(clues.refill_ns)});
        block->end = typical ? std::clamp(block->start + *typical, earliest, launch_end) : launch_end;
    }
    last->end = launch_end;
}

} // namespace smscope
