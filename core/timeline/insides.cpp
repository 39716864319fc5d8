// The part of Timeline's construction that indexes what is inside blocks, and notes in each row when its
// blocks waited for the launch before.

#include "core/timeline/inside_index.h"
#include "core/timeline/queries.h"
#include "core/trace/turns.h"

#include <algorithm>
#include <map>

namespace smscope {
namespace {

/// Numbers the distinct labels of a trace, in order of asking.
class RangeLabelNumbers {
public:
    explicit RangeLabelNumbers(std::vector<RangeLabel>& labels) : labels_(labels) {}

    /// By WarpRange::label. Numbers choose colours, so the loop that bars are split by comes first, and so
    /// has the first launch's colour. Waits have a colour of their own, and come last.
    std::vector<size_t> of(const Inside& inside) {
        if (!inside.ranges.empty()) {
            const auto leading = leading_warp_ranges(inside, inside.ranges_of(inside.ranges.front().block));
            const auto turn =
                std::ranges::find_if(leading, [&](auto& range) { return is_turn(inside, range); });
            if (turn != leading.end()) {
                number_of(inside.labels[turn->label]);
            }
        }
        for (const RangeLabel& label : inside.labels) {
            if (label.kind != RangeLabel::Kind::dependency_wait) {
                number_of(label);
            }
        }
        std::vector<size_t> numbers;
        for (const RangeLabel& label : inside.labels) {
            numbers.push_back(number_of(label));
        }
        return numbers;
    }

private:
    size_t number_of(const RangeLabel& label) {
        const auto [entry, is_new] = numbers_.try_emplace({label.kind, label.name.str()}, labels_.size());
        if (is_new) {
            labels_.push_back(label);
        }
        return entry->second;
    }

    std::vector<RangeLabel>& labels_;
    std::map<std::pair<RangeLabel::Kind, std::string>, size_t> numbers_;
};

struct WaitingChange {
    size_t row = 0;
    Ticks time = 0;
    int weight = 0; ///< Negative where a wait ends.
    std::uint32_t launch = 0;
};

void add_waiting_changes(const Timeline& timeline, LaunchIndex launch, std::vector<WaitingChange>& changes) {
    const InsideIndex& index = *timeline.block_summary(launch).inside;
    const int weight = timeline.launches()[launch].weight;
    const auto owner = static_cast<std::uint32_t>(launch);
    for (const Block& block : timeline.blocks(launch)) {
        for (const RangeLane& lane : index.lanes_of(block.index).waits) {
            const size_t row = row_of(timeline, launch, block);
            for (const std::uint32_t position : index.positions(lane)) {
                const WarpRange& wait = index.inside().ranges[position];
                changes.push_back({row, wait.start, weight, owner});
                changes.push_back({row, std::max(wait.start, wait.end), -weight, owner});
            }
        }
    }
}

void note_waiting(std::vector<WaitingChange> changes, std::vector<Row>& rows) {
    std::ranges::sort(changes, {},
                      [](const WaitingChange& change) { return std::pair(change.row, change.time); });
    int level = 0; // Each row's changes add up to nothing.
    for (const WaitingChange& change : changes) {
        level += change.weight;
        rows[change.row].waiting.append(change.time, level, change.launch);
    }
    for (Row& row : rows) {
        row.waiting.finish();
    }
}

} // namespace

void Timeline::index_insides(const Progress& progress) {
    RangeLabelNumbers label_numbers(range_labels_);
    std::vector<WaitingChange> waiting;
    for (LaunchIndex i = 0; i < launches_.size(); ++i) {
        const LaunchTrace& launch = trace_->launches[i];
        if (launch.blocks.empty() || launch.inside->empty()) {
            continue;
        }
        progress.check();
        auto& index = block_summaries_[launches_[i].block_summary].inside;
        index =
            std::make_shared<const InsideIndex>(*launch.inside, blocks(i), label_numbers.of(*launch.inside));
        launches_with_inside_.push_back(i);
        if (index->has_waits()) {
            add_waiting_changes(*this, i, waiting);
        }
    }
    note_waiting(std::move(waiting), rows_);
}

} // namespace smscope
