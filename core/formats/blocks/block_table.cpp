#include "core/formats/blocks/block_table.h"

#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/formats/blocks/device_details.h"
#include "core/formats/blocks/launch_details.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/numbers.h"

#include <algorithm>
#include <numeric>

namespace smscope {
namespace {

/// Runs `work`, and puts the place in front of what it throws.
template <typename Work>
auto at_table_line(const std::string& origin, size_t line, Work work) {
    try {
        return work();
    } catch (const Error& error) {
        fail_at(origin, line, error.what(), error.remedy());
    }
}

template <typename T>
void reorder_rows(std::vector<T>& items, const std::vector<std::uint32_t>& order) {
    if (items.empty()) {
        return;
    }
    std::vector<T> sorted;
    sorted.reserve(items.size());
    for (const std::uint32_t index : order) {
        sorted.push_back(items[index]);
    }
    items = std::move(sorted);
}

} // namespace

size_t BlockTable::launch_of(std::optional<std::int64_t> index, std::string_view name, std::int64_t device) {
    if (!entries_.empty()) {
        const Entry& last = entries_[last_handle_];
        if (last.index == index && last.key_name == name && last.device == device) {
            return last_handle_;
        }
    }
    const auto [found, is_new] = handles_.try_emplace({index, std::string(name), device}, entries_.size());
    if (is_new) {
        Entry& entry = entries_.emplace_back();
        entry.index = index;
        entry.key_name = name;
        entry.device = device;
        entry.launch.name = names_.shared(name);
        entry.launch.device = static_cast<int>(device);
    }
    last_handle_ = found->second;
    return last_handle_;
}

void BlockTable::check_row(const Row& row, std::string_view what) const {
    if (row.time.end < row.time.start) {
        fail_at(origin_, row.line,
                fmt::format("the {} ends before it starts. Check the start and the end, and that a "
                            "32-bit clock did not wrap.",
                            what));
    }
    if (row.time.end > max_imported_number) {
        fail_at(origin_, row.line, fmt::format("the {}'s end is too large a number.", what));
    }
    if (row.sm < 0 || row.sm >= max_sm_count) {
        fail_at(origin_, row.line, fmt::format("SM {} is outside 0 to {}.", row.sm, max_sm_count - 1));
    }
}

void BlockTable::add(size_t handle, const Row& row) {
    check_row(row, "block");
    Entry& entry = entries_[handle];
    std::vector<Block>& blocks = entry.launch.blocks;
    interleaved_ = interleaved_ || (handle != last_added_ && !blocks.empty());
    last_added_ = handle;
    numbered_by_row_ = numbered_by_row_ || !row.position;

    const Dim3 position = row.position.value_or(Dim3{static_cast<std::uint32_t>(blocks.size()), 0, 0});
    if (position.y > 0 || position.z > 0 || !entry.positions.empty()) {
        for (size_t i = entry.positions.size(); i < blocks.size(); ++i) {
            entry.positions.push_back({blocks[i].index, 0, 0});
        }
        entry.positions.push_back(position);
    }
    blocks.push_back({row.time.start, row.time.end, position.x, static_cast<std::uint16_t>(row.sm),
                      static_cast<Simd>(row.simd)});
    entry.lines.push_back(static_cast<std::uint32_t>(row.line));
    if (row.clocks) {
        entry.launch.clocks.push_back(*row.clocks);
    }
}

void BlockTable::add_inner(size_t handle, const Row& row, const InnerPart& part) {
    check_row(row, part.kind ? "range" : "warp");
    if (!row.position) {
        fail_at(origin_, row.line, "a warp or a range must say which block it is in.");
    }
    std::unique_ptr<InnerRows>& inner = entries_[handle].inner;
    if (!inner) {
        inner = std::make_unique<InnerRows>();
    }
    at_table_line(origin_, row.line, [&] { inner->add({*row.position, row.sm, row.time, row.line}, part); });
}

/// Warps and ranges that name no launch belong to the only one that has blocks.
void BlockTable::join_nameless_inner_rows() {
    const auto nameless = std::ranges::find_if(entries_, [](const Entry& entry) {
        return entry.inner && entry.launch.blocks.empty() && !entry.index && entry.key_name.empty();
    });
    if (entries_.size() != 2 || nameless == entries_.end()) {
        return;
    }
    Entry& other = nameless == entries_.begin() ? entries_.back() : entries_.front();
    if (!other.inner && other.device == nameless->device) {
        other.inner = std::move(nameless->inner);
        entries_.erase(nameless);
    }
}

void BlockTable::add_implied_blocks(size_t handle) {
    Entry& entry = entries_[handle];
    for (size_t i = 0; i < entry.launch.blocks.size(); ++i) {
        entry.inner->mark_own_row(entry.positions.empty() ? Dim3{entry.launch.blocks[i].index, 0, 0}
                                                          : entry.positions[i]);
    }
    blocks_span_ranges_ = blocks_span_ranges_ || entry.inner->has_only_ranges();
    last_added_ = handle; // These rows are not the file's, and say nothing of its order.
    for (const InnerRows::Owner& owner : entry.inner->owners()) {
        if (!owner.has_own_row) {
            add(handle, {.line = owner.line, .sm = owner.sm, .time = owner.time, .position = owner.position});
        }
    }
}

void BlockTable::describe_launch(size_t handle, const Details& details, size_t line) {
    at_table_line(origin_, line, [&] { apply_details(details, launch(handle)); });
}

void BlockTable::describe_named_launch(Details details, size_t line) {
    named_details_.emplace_back(std::move(details), line);
}

void BlockTable::describe_device(const Details& details, size_t line) {
    at_table_line(origin_, line, [&] {
        devices_[details.number("index", 0, max_sm_count).value_or(0)] = device_from_details(details);
    });
    if (first_device_details_.entries.empty()) {
        first_device_details_ = details;
    }
}

std::optional<std::int64_t> BlockTable::device_number(std::string_view key) const {
    return first_device_details_.number(key, 0, INT32_MAX);
}

/// A description finds its launch by index, or else by name, or else by being the only one.
void BlockTable::apply_named_details() {
    using Described = std::pair<Details, size_t>;
    std::map<std::int64_t, const Described*> by_index;
    std::map<std::string_view, const Described*> by_name;
    for (const Described& described : named_details_) {
        const Details& details = described.first;
        if (const auto index = at_table_line(origin_, described.second,
                                             [&] { return details.number("index", 0, INT32_MAX); })) {
            by_index[*index] = &described;
        }
        by_name[details.text("name")] = &described;
    }
    for (size_t handle = 0; handle < entries_.size(); ++handle) {
        Entry& entry = entries_[handle];
        const Described* described = nullptr;
        if (entry.index && by_index.contains(*entry.index)) {
            described = by_index[*entry.index];
        } else if (by_name.contains(entry.key_name)) {
            described = by_name[entry.key_name];
        } else if (entries_.size() == 1 && named_details_.size() == 1) {
            described = &named_details_.front();
        }
        if (described != nullptr) {
            describe_launch(handle, described->first, described->second);
            if (entry.launch.name.empty()) {
                entry.launch.name = described->first.text("name");
            }
        }
    }
}

/// Turns positions in x, y and z into linear indices. Without a grid, the positions' extent is taken for it.
void BlockTable::number_blocks(Entry& entry) const {
    if (entry.positions.empty()) {
        return;
    }
    Dim3 extent = entry.launch.grid.value_or(Dim3{});
    for (size_t i = 0; i < entry.positions.size(); ++i) {
        const Dim3 position = entry.positions[i];
        const auto cover = [](std::uint32_t size, std::uint32_t at) {
            return std::max(size, at == UINT32_MAX ? at : at + 1);
        };
        extent = {cover(extent.x, position.x), cover(extent.y, position.y), cover(extent.z, position.z)};
        if (extent.count() >= UINT32_MAX || extent != entry.launch.grid.value_or(extent)) {
            fail_at(
                origin_, entry.lines[i],
                fmt::format("block ({}, {}, {}) is outside the grid.", position.x, position.y, position.z));
        }
    }
    for (size_t i = 0; i < entry.positions.size(); ++i) {
        entry.launch.blocks[i].index = static_cast<std::uint32_t>(extent.index_of(entry.positions[i]));
    }
    entry.launch.grid = extent;
}

void BlockTable::sort_blocks(Entry& entry) const {
    std::vector<Block>& blocks = entry.launch.blocks;
    if (entry.launch.clocks.size() != blocks.size()) {
        entry.launch.clocks.clear();
    }
    if (!std::ranges::is_sorted(blocks, {}, &Block::index)) {
        std::vector<std::uint32_t> order(blocks.size());
        std::iota(order.begin(), order.end(), 0U);
        std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return blocks[row].index; });
        reorder_rows(blocks, order);
        reorder_rows(entry.launch.clocks, order);
        reorder_rows(entry.lines, order);
    }
    const auto twice = std::ranges::adjacent_find(blocks, {}, &Block::index);
    if (twice != blocks.end()) {
        const auto row = static_cast<size_t>(twice - blocks.begin());
        fail_at(origin_, entry.lines[row + 1],
                fmt::format("block {}{} is on line {} too. Give each block once, and tell repeated "
                            "launches apart by launch_index.",
                            twice->index,
                            entry.launch.name.empty() ? "" : " of launch " + excerpt(entry.launch.name),
                            entry.lines[row]));
    }
}

/// Catches a record that a probe left at zero among timestamps since 1970.
void BlockTable::check_time_span() const {
    constexpr Ticks longest = 10'000'000'000'000'000;
    std::pair<Ticks, size_t> first{max_imported_number, 0};
    std::pair<Ticks, size_t> last{-max_imported_number, 0};
    for (const Entry& entry : entries_) {
        for (size_t i = 0; i < entry.lines.size(); ++i) {
            first = std::min(first, {entry.launch.blocks[i].start, entry.lines[i]});
            last = std::max(last, {entry.launch.blocks[i].end, entry.lines[i]});
        }
    }
    if (last.first - first.first > longest) {
        fail_at(
            origin_, first.second,
            fmt::format("this block starts more than 100 days before the one on line {} ends. Was its record "
                        "never written, or is the time unit wrong?",
                        last.second));
    }
}

Imported BlockTable::finish(TimeUnit unit) {
    join_nameless_inner_rows();
    for (size_t handle = 0; handle < entries_.size(); ++handle) {
        if (entries_[handle].inner) {
            add_implied_blocks(handle);
        }
    }
    apply_named_details();
    check_time_span();
    for (Entry& entry : entries_) {
        number_blocks(entry);
        sort_blocks(entry);
        LaunchTrace& one = entry.launch;
        if (entry.inner) {
            at_table_line(origin_, entry.lines.front(),
                          [&] { entry.inner->move_into(one.inside.edit(), one.grid.value_or(Dim3{})); });
        }
        if (!one.blocks.empty()) {
            one.time = time_of(one.blocks);
        }
        devices_.try_emplace(one.device, unknown_device());
    }
    // Rows that come launch by launch were written in issue order; otherwise time is the best sign of it.
    std::ranges::stable_sort(entries_, {}, [&](const Entry& entry) {
        return std::pair(entry.index, interleaved_ ? entry.launch.time.start : 0);
    });

    Imported file;
    file.origin = origin_;
    Trace& trace = file.trace;
    trace.unit = unit;
    // Without this, a column of SIMDs is one more that says nothing of blocks.
    const bool rows_are_warps = device_number("waves") == 1;
    std::map<std::int64_t, int> device_places;
    for (auto& [index, device] : devices_) {
        device_places[index] = static_cast<int>(trace.devices.size());
        if (devices_.size() > 1 && !device.gpu_index) {
            device.gpu_index = static_cast<int>(index);
        }
        trace.devices.push_back(device);
    }
    for (Entry& entry : entries_) {
        LaunchTrace& one = trace.launches.emplace_back(std::move(entry.launch));
        one.device = device_places[one.device];
        if (!rows_are_warps) {
            std::ranges::for_each(one.blocks, [](Block& block) { block.simd.reset(); });
        }
        if (one.name.empty()) {
            one.name = fmt::format("k{}", trace.launches.size() - 1);
        }
    }
    if (named_details_.size() > entries_.size()) {
        trace.notes.push_back(
            {NoteCode::launches_without_blocks, {std::ssize(named_details_) - std::ssize(entries_)}});
    }
    if (numbered_by_row_) {
        trace.notes.push_back({NoteCode::blocks_numbered_by_row});
    }
    if (blocks_span_ranges_) {
        trace.notes.push_back({NoteCode::blocks_span_their_ranges});
    }
    // Only %globaltimer's own values, which count from 1970, put two files on one axis.
    constexpr Ticks year_2001 = 1'000'000'000'000'000'000;
    if (const TimeRange time = time_of(trace); time.start > year_2001) {
        file.run = "globaltimer";
        file.part = fmt::format("{} {} {}", time.start, time.end, stored_block_count(trace));
    }
    return file;
}

} // namespace smscope
