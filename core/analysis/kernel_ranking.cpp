#include "core/analysis/kernel_ranking.h"

#include "core/base/text.h"

#include <algorithm>
#include <unordered_map>

namespace smscope {
namespace {

std::string group_name(const LaunchTrace& launch, GroupBy grouping) {
    const std::string_view op = launch.tags.op;
    const std::string_view shapes = launch.tags.input_shapes;
    switch (grouping) {
    case GroupBy::kernel:
        return launch.name;
    case GroupBy::op:
        return std::string(op);
    case GroupBy::input_shapes:
        return shapes.empty() ? "" : fmt::format("{} {}", op, shapes);
    case GroupBy::range:
        break;
    }
    return std::string(launch.tags.range);
}

} // namespace

std::string_view to_string(GroupBy grouping) {
    constexpr std::array names{"kernel", "operator", "shapes", "range"};
    return names.at(static_cast<size_t>(grouping));
}

GroupBy parse_grouping(std::string_view text) {
    for (const GroupBy grouping : {GroupBy::kernel, GroupBy::op, GroupBy::input_shapes, GroupBy::range}) {
        if (to_lower(text) == to_string(grouping)) {
            return grouping;
        }
    }
    fail(ErrorKind::usage, "Cannot group by '{}'. Use kernel, operator, shapes or range.", text);
}

bool LaunchFilter::empty() const {
    return kernel.empty() && op.empty() && input_shapes.empty() && range.empty();
}

bool LaunchFilter::matches(const LaunchTrace& launch) const {
    const auto within = [](const std::string& part, std::initializer_list<std::string_view> texts) {
        return part.empty() || std::ranges::any_of(texts, [lower = to_lower(part)](std::string_view text) {
                   return to_lower(text).find(lower) != std::string::npos;
               });
    };
    return within(kernel, {launch.name, full_name_of(launch)}) && within(op, {launch.tags.op}) &&
           within(input_shapes, {launch.tags.input_shapes}) &&
           within(range, {launch.tags.range, launch.tags.outer_ranges});
}

std::vector<KernelGroup> rank_kernels(const Trace& trace, const GpuUse& use, GroupBy grouping,
                                      const LaunchFilter& filter) {
    std::vector<KernelGroup> groups;
    std::vector<double> worst_waste;
    std::unordered_map<std::string, size_t> places;
    std::unordered_map<std::string, int> namesakes;
    for (LaunchIndex index = 0; index < trace.launches.size(); ++index) {
        const LaunchTrace& launch = trace.launches[index];
        if (!filter.matches(launch)) {
            continue;
        }
        const std::string name = group_name(launch, grouping);
        const auto [place, is_new] = places.try_emplace(
            grouping == GroupBy::kernel ? full_name_of(launch).str() : name, groups.size());
        if (is_new) {
            // Two instances of a template can share a short name.
            const int nth = ++namesakes[name];
            groups.push_back(
                {.name = nth > 1 ? fmt::format("{} #{}", name, nth) : name, .worst_launch = index});
            worst_waste.push_back(0);
        }
        KernelGroup& group = groups[place->second];
        const LaunchUse& used = use.launches[index];
        const bool distorted = launch.measurements->distorted;
        ++group.launches;
        const auto& unprobed = launch.measurements->unprobed_ns;
        group.time = add_ticks(group.time, distorted && unprobed > 0 ? *unprobed : launch.time.length());
        if (!used.known() || distorted) {
            ++group.unranked;
            continue;
        }
        const double tail =
            used.drain * used.sms / std::max(1, trace.devices[static_cast<size_t>(launch.device)].sm_count);
        group.small_grid += used.unreached;
        group.tail += tail;
        if (used.unreached + tail > worst_waste[place->second]) {
            worst_waste[place->second] = used.unreached + tail;
            group.worst_launch = index;
        }
    }
    std::ranges::stable_sort(groups, std::greater{}, [&](const KernelGroup& group) {
        const bool distorted = trace.launches[group.worst_launch].measurements->distorted;
        return std::pair(group.wasted(), distorted ? 0 : group.time);
    });
    return groups;
}

} // namespace smscope
