#include "app/python/bridge/columns.h"

#include "core/formats/blocks/block_export.h"

#include <cstdint>
#include <type_traits>

namespace smscope::python {
namespace {

/// A vector<bool> packs its values, which NumPy does not.
enum class Flag : std::uint8_t {};

template <typename Value>
Column column(std::string name, std::vector<Value> values, std::vector<std::string> labels = {}) {
    values.reserve(1); // NumPy needs an address even for no values.
    const auto owner = std::make_shared<const std::vector<Value>>(std::move(values));
    return {.name = std::move(name),
            .dtype = fmt::format("{}{}", std::is_same_v<Value, Flag> ? 'b' : 'i', sizeof(Value)),
            .rows = owner->size(),
            .values = {owner, owner->data()},
            .labels = std::move(labels)};
}

/// The columns that every table has.
class TimedRows {
public:
    void reserve(size_t rows) {
        launch_.reserve(rows);
        block_.reserve(rows);
        start_.reserve(rows);
        end_.reserve(rows);
    }

    void add(LaunchIndex launch, std::uint32_t block, TimeRange time) {
        launch_.push_back(static_cast<std::int32_t>(launch));
        block_.push_back(block);
        start_.push_back(time.start);
        end_.push_back(time.end);
    }

    /// The table's own columns go between the block and its times.
    std::vector<Column> around(std::vector<Column> own, TimeUnit unit) && {
        const std::string suffix = unit == TimeUnit::cycles ? "_cycles" : "_ns";
        std::vector<Column> all{column("launch", std::move(launch_)), column("block", std::move(block_))};
        all.insert(all.end(), own.begin(), own.end());
        all.push_back(column("start" + suffix, std::move(start_)));
        all.push_back(column("end" + suffix, std::move(end_)));
        return all;
    }

private:
    std::vector<std::int32_t> launch_;
    std::vector<std::int64_t> block_;
    std::vector<Ticks> start_;
    std::vector<Ticks> end_;
};

} // namespace

std::vector<Column> block_columns(const Trace& trace, const Progress& progress) {
    check_export_size(trace, {});
    TimedRows rows;
    std::vector<std::int32_t> sm;
    std::vector<Flag> measured;
    const auto stored = static_cast<size_t>(stored_block_count(trace));
    rows.reserve(stored);
    sm.reserve(stored);
    measured.reserve(stored);

    std::vector<Block> estimate;
    for (LaunchIndex index = 0; index < trace.launches.size(); ++index) {
        progress.check();
        const LaunchTrace& launch = trace.launches[index];
        for (const Block& block : blocks_to_export(trace, launch, {}, estimate, progress)) {
            rows.add(index, block.index, {block.start, block.end});
            sm.push_back(block.sm);
        }
        const bool is_measured = launch.source == Source::measured && launch.detail == BlockDetail::complete;
        measured.resize(sm.size(), static_cast<Flag>(is_measured));
    }
    return std::move(rows).around({column("sm", std::move(sm)), column("measured", std::move(measured))},
                                  trace.unit);
}

std::vector<Column> warp_columns(const Trace& trace) {
    TimedRows rows;
    std::vector<std::int32_t> warp_index;
    for (LaunchIndex index = 0; index < trace.launches.size(); ++index) {
        for (const Warp& warp : trace.launches[index].inside->warps) {
            rows.add(index, warp.block, {warp.start, warp.end});
            warp_index.push_back(warp.index);
        }
    }
    return std::move(rows).around({column("warp", std::move(warp_index))}, trace.unit);
}

std::vector<Column> range_columns(const Trace& trace, RangeLabel::Kind kind) {
    TimedRows rows;
    std::vector<std::int32_t> warp;
    std::vector<std::int32_t> label;
    std::vector<std::int64_t> number;
    std::vector<std::string> names;
    for (LaunchIndex index = 0; index < trace.launches.size(); ++index) {
        const Inside& inside = *trace.launches[index].inside;
        const auto first_label = static_cast<std::int32_t>(names.size());
        for (const RangeLabel& each : inside.labels) {
            names.emplace_back(each.name);
        }
        for (const WarpRange& range : inside.ranges) {
            if (inside.labels[range.label].kind == kind) {
                rows.add(index, range.block, {range.start, range.end});
                warp.push_back(range.warp == WarpRange::whole_block ? -1 : range.warp);
                label.push_back(first_label + range.label);
                number.push_back(range.number);
            }
        }
    }
    // A column with no labels at all would pass for one of numbers.
    names.emplace_back();
    return std::move(rows).around({column("warp", std::move(warp)),
                                   column("name", std::move(label), std::move(names)),
                                   column("number", std::move(number))},
                                  trace.unit);
}

} // namespace smscope::python
