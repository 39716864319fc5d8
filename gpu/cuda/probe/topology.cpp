#include "gpu/cuda/probe/topology.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace smscope {
namespace {

void sort_groups(SmGroups& groups) {
    std::erase_if(groups, [](const auto& group) { return group.empty(); });
    for (auto& group : groups) {
        std::ranges::sort(group);
    }
    std::ranges::sort(groups);
}

} // namespace

SmGroups gpcs_from_clocks(std::span<const ProbeRecord> records, const RunClocks& clocks) {
    const double cycles_per_ns = clocks.nominal_mhz / 1000;
    std::map<int, const ProbeRecord*> first_on_sm;
    for (const ProbeRecord& record : records) {
        const ProbeRecord*& first = first_on_sm[record.sm()];
        first = first == nullptr || record.start_ns() < first->start_ns() ? &record : first;
    }
    std::vector<std::pair<std::int64_t, int>> bases;
    for (const auto& [sm, record] : first_on_sm) {
        const auto since = static_cast<double>(record->start_ns() - records.front().start_ns());
        bases.emplace_back(
            static_cast<std::int64_t>(record->start_clock) - std::llround(since * cycles_per_ns), sm);
    }
    std::ranges::sort(bases);
    const auto same_base = std::llround(2000 + 2 * static_cast<double>(clocks.timer_step_ns) * cycles_per_ns);
    SmGroups gpcs;
    for (size_t i = 0; i < bases.size(); ++i) {
        if (i == 0 || bases[i].first - bases[i - 1].first > same_base) {
            gpcs.emplace_back();
        }
        gpcs.back().push_back(bases[i].second);
    }
    sort_groups(gpcs);
    return gpcs.size() > 1 ? gpcs : SmGroups{};
}

void join_cluster_groups(SmGroups& groups, std::span<const ProbeRecord> records, size_t cluster) {
    const auto group_of = [&](int sm) {
        for (size_t i = 0; i < groups.size(); ++i) {
            if (std::ranges::count(groups[i], sm) > 0) {
                return i;
            }
        }
        groups.push_back({sm});
        return groups.size() - 1;
    };
    for (size_t block = 0; block < records.size(); ++block) {
        const size_t own = group_of(records[block].sm());
        if (const size_t leader = group_of(records[block - block % cluster].sm()); leader != own) {
            groups[leader].insert(groups[leader].end(), groups[own].begin(), groups[own].end());
            groups[own].clear();
        }
    }
    sort_groups(groups);
}

} // namespace smscope
