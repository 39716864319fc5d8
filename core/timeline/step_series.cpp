#include "core/timeline/step_series.h"

#include "core/base/math.h"

#include <algorithm>

namespace smscope {

/// Adds up stretches of a step function into one Sample.
struct StepSeries::SampleSum {
    double area = 0;
    double owner_area = 0;
    std::uint32_t low = StepSeries::max_level;
    std::uint32_t owner = 0;

    void add(double length, double mean, std::uint32_t its_low, std::uint32_t its_owner) {
        const double its_area = length * mean;
        area += its_area;
        low = std::min(low, its_low);
        owner = its_area > owner_area ? its_owner : owner;
        owner_area = std::max(owner_area, its_area);
    }

    [[nodiscard]] Sample over(double length) const {
        return length > 0 ? Sample{static_cast<float>(area / length), low, owner} : Sample{};
    }
};

/// Walks the tree from left to right, going down only where a node is too wide for a column.
class StepSeries::Sampler {
public:
    Sampler(const StepSeries& series, const Columns& columns, Edges edges, std::span<Sample> samples,
            std::span<double> edges_used)
        : series_(series), columns_(columns), samples_(samples), edges_used_(edges_used),
          snap_below_(edges == Edges::snapped ? columns.width : 0), end_(columns.end()), left_(columns.start),
          position_(columns.start), right_(columns.edge(1)) {}

    void run() {
        if (!series_.steps_.empty()) {
            const size_t top = series_.tiers_.size() - 1;
            add_step(static_cast<double>(series_.tiers_[top].front().start), 0, 0);
            walk(top, 0);
        }
        add_step(end_, 0, 0);
        flush();
    }

private:
    void walk(size_t tier, size_t first) {
        const std::vector<Node>& nodes = series_.tiers_[tier];
        const size_t last = std::min(first + fanout, nodes.size() - 1);
        for (size_t i = first; i < last && position_ < end_; ++i) {
            const auto from = static_cast<double>(nodes[i].start);
            const auto to = static_cast<double>(nodes[i + 1].start);
            if (to <= position_) {
                continue;
            }
            const Sample sample = nodes[i].sample;
            if (from == position_ && to <= end_ && (to - from < snap_below_ || to <= right_)) {
                if (from + to >= 2 * right_ && column_ + 1 < columns_.count) {
                    flush();
                }
                sum_.add(to - from, sample.mean, sample.low, sample.owner);
                position_ = to;
            } else if (tier > 0) {
                walk(tier - 1, i * fanout);
            } else {
                const Step* steps = &series_.steps_[i * leaf_steps];
                for (size_t s = 0; s < leaf_steps; ++s) {
                    add_step(s + 1 < leaf_steps ? from + steps[s + 1].offset : to, steps[s].level,
                             steps[s].owner);
                }
            }
        }
    }

    /// The function is constant from the position until `to`.
    void add_step(double to, std::uint32_t level, std::uint32_t owner) {
        to = std::min(to, end_);
        if (to <= position_) {
            return;
        }
        if (to > right_) {
            if (position_ < right_) {
                sum_.add(right_ - position_, level, level, owner);
                position_ = right_;
            }
            flush();
            if (position_ == columns_.edge(column_) && edges_used_.empty()) {
                fill_whole_columns(to, {static_cast<float>(level), level, owner});
            }
            while (to > right_) {
                sum_.add(right_ - position_, level, level, owner);
                position_ = right_;
                flush();
            }
        }
        sum_.add(to - position_, level, level, owner);
        position_ = to;
    }

    void fill_whole_columns(double to, Sample sample) {
        if (to <= right_) {
            return;
        }
        int last = std::min(static_cast<int>((to - columns_.start) / columns_.width), columns_.count - 1);
        while (last > column_ && columns_.edge(last) >= to) {
            --last;
        }
        if (last > column_) {
            std::fill(samples_.begin() + column_, samples_.begin() + last, sample);
            column_ = last;
            left_ = position_ = columns_.edge(last);
            right_ = columns_.edge(last + 1);
        }
    }

    void flush() {
        samples_[column_] = sum_.over(position_ - left_);
        if (!edges_used_.empty()) {
            edges_used_[column_] = position_;
        }
        sum_ = {};
        left_ = position_;
        right_ = columns_.edge(++column_ + 1);
    }

    const StepSeries& series_;
    const Columns columns_;
    std::span<Sample> samples_;
    std::span<double> edges_used_;
    const double snap_below_;
    const double end_;
    double left_;
    double position_;
    double right_;
    int column_ = 0;
    SampleSum sum_;
};

void StepSeries::reserve(size_t steps) {
    steps_.reserve(round_up(steps, leaf_steps));
    tiers_[0].reserve(ceil_div(steps, leaf_steps) + 1);
}

void StepSeries::append(Ticks time, int level, std::uint32_t owner) {
    std::vector<Node>& leaves = tiers_[0];
    if (!steps_.empty() && time == last_time_) {
        steps_.pop_back();
    } else {
        if (!steps_.empty()) {
            peak_ = std::max<int>(peak_, steps_.back().level);
            if (time - leaves.back().start > Ticks{UINT32_MAX}) {
                fill_leaf();
            }
        }
        if (steps_.size() % leaf_steps == 0) {
            leaves.push_back({time, {}});
        }
    }
    steps_.push_back({static_cast<std::uint32_t>(time - leaves.back().start),
                      static_cast<std::uint32_t>(std::clamp(level, 0, max_level)),
                      std::min(owner, max_owner)});
    last_time_ = time;
}

void StepSeries::fill_leaf() {
    const Step last = steps_.back();
    steps_.resize(round_up(steps_.size(), leaf_steps), last);
}

void StepSeries::finish() {
    if (steps_.empty()) {
        return;
    }
    fill_leaf();
    std::vector<Node>& leaves = tiers_[0];
    leaves.push_back({last_time_, {}});
    for (size_t i = 0; i + 1 < leaves.size(); ++i) {
        const Step* steps = &steps_[i * leaf_steps];
        const Ticks length = leaves[i + 1].start - leaves[i].start;
        SampleSum sum;
        for (size_t s = 0; s < leaf_steps; ++s) {
            const Ticks step_length =
                (s + 1 < leaf_steps ? Ticks{steps[s + 1].offset} : length) - steps[s].offset;
            if (step_length > 0) {
                sum.add(static_cast<double>(step_length), steps[s].level, steps[s].level, steps[s].owner);
            }
        }
        leaves[i].sample = sum.over(static_cast<double>(length));
    }

    while (tiers_.back().size() - 1 > fanout) {
        const std::vector<Node>& children = tiers_.back();
        const size_t count = children.size() - 1;
        std::vector<Node> parents;
        parents.reserve(ceil_div(count, fanout) + 1);
        for (size_t first = 0; first < count; first += fanout) {
            const size_t last = std::min(first + fanout, count);
            SampleSum sum;
            for (size_t i = first; i < last; ++i) {
                const Sample child = children[i].sample;
                if (const Ticks length = children[i + 1].start - children[i].start; length > 0) {
                    sum.add(static_cast<double>(length), child.mean, child.low, child.owner);
                }
            }
            const Ticks start = children[first].start;
            parents.push_back({start, sum.over(static_cast<double>(children[last].start - start))});
        }
        parents.push_back(children.back());
        tiers_.push_back(std::move(parents));
    }
}

void StepSeries::sample(const Columns& columns, Edges edges, std::span<Sample> samples,
                        std::span<double> edges_used) const {
    if (columns.count > 0) {
        Sampler(*this, columns, edges, samples, edges_used).run();
    }
}

} // namespace smscope
