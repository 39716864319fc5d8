#include "core/timeline/step_series.h"

#include "core/base/math.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace smscope {

namespace {

/// Adds up stretches of a step function into one Sample.
struct SampleSum {
    double area = 0;
    double owner_area = 0;
    std::uint32_t low = StepSeries::max_level;
    std::uint32_t owner = 0;

    void add(double length, double mean, std::uint32_t its_low, std::uint32_t its_owner) {
        const double its_area = length * mean;
        area += its_area;
        low = std::min(low, its_low);
        owner = its_area >= owner_area ? its_owner : owner;
        owner_area = std::max(owner_area, its_area);
    }

    [[nodiscard]] Sample over(double length) const {
        return length > 0 ? Sample{static_cast<float>(area / length), low, owner} : Sample{0, 0, owner};
    }
};

} // namespace

/// Walks the tree from left to right, going down only where a node is too wide for a column. Each step is
/// added to its column's cell without a branch: which column comes next cannot be predicted, and
/// guessing wrong would cost more than all the rest.
class StepSeries::Sampler {
public:
    Sampler(const StepSeries& series, const Columns& columns, double blur)
        : series_(series), start_(columns.start), per_tick_(1 / columns.width), count_(columns.count),
          blur_(blur) {
        thread_local std::vector<Cell> cells;
        cells.resize(std::max(cells.size(), static_cast<size_t>(columns.count) + 2));
        cells_ = cells.data();
    }

    void run(std::span<Sample> samples) {
        walk(series_.tiers_.size() - 1, 0);
        const Step last = series_.steps_.back();
        pen_.add(cells_, column_at(series_.last_time_), count_, 0, 0, last.owner());

        Cell* cell = cells_;
        std::uint32_t mean = cell->last_mean;
        std::uint32_t low = cell->last_low;
        std::uint32_t owner = cell->last_owner;
        *cell++ = {};
        for (Sample& sample : samples) {
            const std::uint32_t kept = cell->last_owner == 0 ? ~0U : 0U;
            // Rounding can leave a little less than nothing.
            const float average = std::abs(cell->mean + std::bit_cast<float>(mean & kept));
            const std::uint32_t least = (low & kept) | cell->low;
            mean = (mean & kept) | cell->last_mean;
            low = (low & kept) | cell->last_low;
            owner = (owner & kept) | cell->last_owner;
            sample = {average, least, owner & max_owner};
            *cell++ = {};
        }
        *cell = {};
    }

private:
    /// A column in which a step starts; all zero for any other.
    struct Cell {
        float mean = 0;
        std::uint16_t low = 0;
        std::uint16_t last_low = 0;
        std::uint32_t last_mean = 0;  ///< A float's bits.
        std::uint32_t last_owner = 0; ///< With a bit set above it, so never 0.
    };

    /// The sums of the column of the last step. They are only ever stored to its cell: a processor that
    /// had to guess whether a load follows a store to the same cell would stall as on a branch.
    struct Pen {
        std::ptrdiff_t cell = -1;
        double sum = 0; ///< What the column's steps add to the level that it ends with.
        double mean = 0;
        std::uint32_t least = 0;
        std::uint32_t low = 0;

        /// From column `x` on, the function is as given.
        void add(Cell* cells, double x, double count, float new_mean, std::uint32_t new_low,
                 std::uint32_t owner) {
            // Whatever lies outside the view lands in a spare cell at that end.
            x = std::min(std::max(x + 1, 0.5), count + 1.5);
            const auto index = static_cast<std::ptrdiff_t>(x);
            const double before = x - static_cast<double>(index);
            const std::uint64_t same = std::exchange(cell, index) == index ? ~0ULL : 0ULL;
            sum =
                std::bit_cast<double>(std::bit_cast<std::uint64_t>(sum) & same) + (mean - new_mean) * before;
            least = std::min(static_cast<std::uint32_t>((least & same) | (low & ~same)), new_low);
            if (before <= 0) [[unlikely]] {
                least = new_low;
            }
            mean = new_mean;
            low = new_low;
            cells[index] = {static_cast<float>(mean + sum), static_cast<std::uint16_t>(least),
                            static_cast<std::uint16_t>(low), std::bit_cast<std::uint32_t>(new_mean),
                            owner | (max_owner + 1)};
        }
    };

    [[nodiscard]] double column_at(Ticks time) const {
        return (static_cast<double>(time) - start_) * per_tick_;
    }

    void walk(size_t tier, size_t first) {
        const std::vector<Node>& nodes = series_.tiers_[tier];
        const size_t last = std::min(first + fanout, nodes.size() - 1);
        double to = column_at(nodes[first].start);
        for (size_t i = first; i < last && to < count_; ++i) {
            const double from = std::exchange(to, column_at(nodes[i + 1].start));
            if (to <= 0) {
                continue;
            }
            if (to - from < blur_ || (blur_ == 0 && to <= std::floor(from) + 1)) {
                const Sample sample = nodes[i].sample;
                pen_.add(cells_, from, count_, sample.mean, sample.low, sample.owner);
            } else if (tier > 0) {
                walk(tier - 1, i * fanout);
            } else {
                Pen pen = pen_; // A local stays in registers.
                for (const Step step : std::span(series_.steps_).subspan(i * leaf_steps, leaf_steps)) {
                    pen.add(cells_, column_at(nodes[i].start + step.offset), count_,
                            static_cast<float>(step.level()), step.level(), step.owner());
                }
                pen_ = pen;
            }
        }
    }

    const StepSeries& series_;
    const double start_;
    const double per_tick_;
    const double count_;
    const double blur_;
    Cell* cells_ = nullptr;
    Pen pen_;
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
            peak_ = std::max(peak_, static_cast<int>(steps_.back().level()));
            if (time - leaves.back().start > Ticks{UINT32_MAX}) {
                fill_leaf();
            }
        }
        if (steps_.size() % leaf_steps == 0) {
            leaves.push_back({time, {}});
        }
    }
    steps_.push_back({static_cast<std::uint32_t>(time - leaves.back().start),
                      static_cast<std::uint32_t>(std::clamp(level, 0, max_level)) +
                          std::min(owner, max_owner) * (max_level + 1)});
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
        SampleSum sum{.owner = steps[0].owner()};
        for (size_t s = 0; s < leaf_steps; ++s) {
            const Ticks step_length =
                (s + 1 < leaf_steps ? Ticks{steps[s + 1].offset} : length) - steps[s].offset;
            if (step_length > 0) {
                sum.add(static_cast<double>(step_length), steps[s].level(), steps[s].level(),
                        steps[s].owner());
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
            SampleSum sum{.owner = children[first].sample.owner};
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

void StepSeries::sample(const Columns& columns, double blur, std::span<Sample> samples) const {
    if (steps_.empty()) {
        std::ranges::fill(samples, Sample());
    } else {
        Sampler(*this, columns, blur).run(samples.first(columns.count));
    }
}

Sample StepSeries::over(double start, double length) const {
    Sample result;
    sample({start, length, 1}, 0, {&result, 1});
    return result;
}

} // namespace smscope
