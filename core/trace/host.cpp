#include "core/trace/host.h"

#include <algorithm>
#include <functional>
#include <span>
#include <tuple>

namespace smscope {
namespace {

/// Earlier first, and of two that start together the longer, which holds the other.
bool host_event_comes_first(const HostEvent& a, const HostEvent& b) {
    return std::tie(a.time.start, b.time.end) < std::tie(b.time.start, a.time.end);
}

/// Puts each event in the first lane that is free by then.
std::vector<HostLane> host_lanes_of(std::vector<HostEvent> events) {
    if (!std::ranges::is_sorted(events, host_event_comes_first)) {
        std::ranges::stable_sort(events, host_event_comes_first);
    }
    if (events.empty()) {
        return {};
    }
    // Most events land in the first lane, so it is gathered where they lie, which saves a copy of them all.
    std::vector<HostLane> lanes(1);
    size_t in_first_lane = 1;
    for (const HostEvent& event : std::span(events).subspan(1)) {
        const auto is_free = [&](const HostEvent& last) { return last.time.end <= event.time.start; };
        if (is_free(events[in_first_lane - 1])) {
            events[in_first_lane++] = event;
            continue;
        }
        const auto free = std::find_if(lanes.begin() + 1, lanes.end(),
                                       [&](const HostLane& lane) { return is_free(lane.back()); });
        if (free != lanes.end()) {
            free->push_back(event);
        } else if (lanes.size() < HostBuilder::max_lanes) {
            lanes.push_back({event});
        }
    }
    events.resize(in_first_lane);
    lanes.front() = std::move(events);
    return lanes;
}

/// Numbers the labels in the lanes' order, so that the order of the records leaves no mark.
void take_host_labels(HostThread& thread, const std::vector<HostLabel>& labels) {
    constexpr std::uint32_t unnumbered = UINT32_MAX;
    std::vector<std::uint32_t> numbers(labels.size(), unnumbered);
    for (auto* lanes : {&thread.operators, &thread.calls}) {
        for (HostLane& lane : *lanes) {
            for (HostEvent& event : lane) {
                if (numbers[event.label] == unnumbered) {
                    numbers[event.label] = static_cast<std::uint32_t>(thread.labels.size());
                    thread.labels.push_back(labels[event.label]);
                }
                event.label = numbers[event.label];
            }
        }
    }
}

} // namespace

size_t HostBuilder::LabelHash::operator()(const LabelKey& key) const {
    const std::hash<std::string_view> hash;
    return 31 * hash(key.first) + hash(key.second);
}

void HostBuilder::add(const HostRecord& record) {
    Thread& thread = threads_[{record.process, record.thread}];
    const LabelKey key(record.label.name.str(), record.label.input_shapes.str());
    const auto [number, is_new] =
        thread.numbers.try_emplace(key, static_cast<std::uint32_t>(thread.labels.size()));
    if (is_new) {
        thread.labels.push_back(record.label);
    }
    std::vector<HostEvent>& events = record.kind == HostKind::op ? thread.operators : thread.calls;
    events.push_back({record.time, number->second, record.call});
}

std::vector<HostThread> HostBuilder::finish() {
    std::vector<HostThread> threads;
    for (auto& [key, thread] : threads_) {
        threads.push_back({.process = key.first,
                           .id = key.second,
                           .operators = host_lanes_of(std::move(thread.operators)),
                           .calls = host_lanes_of(std::move(thread.calls))});
        take_host_labels(threads.back(), thread.labels);
    }
    threads_.clear();
    return threads;
}

} // namespace smscope
