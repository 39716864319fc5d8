#include "gpu/cuda/inject/collect/backlog.h"

#include <algorithm>

namespace smscope::inject {
namespace {

/// The stream's latest batch that the GPU has reached, of those that say something by it.
const Batch* latest_reached(const std::deque<Batch>& batches, const Backlog::HasReached& has_reached) {
    std::vector<const Batch*> telling;
    for (const Batch& batch : batches) {
        const bool follows_any = batch.follows > batches.front().number;
        if (batch.end_marker != nullptr || (batch.starts_in_order && follows_any)) {
            telling.push_back(&batch);
        }
    }
    // Where the host is the slower, the GPU has reached the last.
    const Batch* latest = nullptr;
    size_t low = 0;
    size_t high = telling.size();
    for (size_t asked = high - 1; low < high; asked = (low + high) / 2) {
        if (has_reached(*telling[asked])) {
            latest = telling[asked];
            low = asked + 1;
        } else {
            high = asked;
        }
    }
    return latest;
}

void move_if(std::deque<Batch>& batches, std::vector<Batch>& taken, const auto& has_ended) {
    const auto rest = std::stable_partition(batches.begin(), batches.end(), has_ended);
    std::move(batches.begin(), rest, std::back_inserter(taken));
    batches.erase(batches.begin(), rest);
}

} // namespace

void Backlog::add(Batch batch) {
    by_stream_[batch.stream].push_back(std::move(batch));
}

std::vector<Batch> Backlog::take_ended(const HasReached& has_reached) {
    std::vector<Batch> ended;
    for (auto& [stream, batches] : by_stream_) {
        if (const Batch* reached = latest_reached(batches, has_reached)) {
            const std::int64_t follows = reached->follows;
            const std::int64_t marked = reached->end_marker != nullptr ? reached->number : -1;
            move_if(batches, ended,
                    [&](const Batch& batch) { return batch.number < follows || batch.number == marked; });
        }
    }
    std::erase_if(by_stream_, [](const auto& stream) { return stream.second.empty(); });
    return ended;
}

std::vector<Batch> Backlog::take_below(std::int64_t number) {
    std::vector<Batch> ended;
    for (auto& [stream, batches] : by_stream_) {
        move_if(batches, ended, [&](const Batch& batch) { return batch.number < number; });
    }
    std::erase_if(by_stream_, [](const auto& stream) { return stream.second.empty(); });
    return ended;
}

bool Backlog::has_unmarked() const {
    return std::ranges::any_of(by_stream_, [](const auto& stream) {
        return std::ranges::any_of(stream.second,
                                   [](const Batch& batch) { return batch.end_marker == nullptr; });
    });
}

} // namespace smscope::inject
