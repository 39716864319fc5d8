#include "core/analysis/kernel_pairs.h"

#include "core/analysis/time_split.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace smscope {
namespace {

/// In order of appearance.
std::vector<KernelRuns> kernel_runs(const TracePart& part) {
    std::vector<KernelRuns> kernels;
    std::map<std::string_view, size_t> places;
    for (const LaunchTrace& launch : part.trace.launches) {
        if (!part.scope.has(launch)) {
            continue;
        }
        const auto [place, is_new] = places.try_emplace(full_name_of(launch), kernels.size());
        if (is_new) {
            kernels.push_back({.longest = &launch});
        }
        KernelRuns& runs = kernels[place->second];
        if (launch.time.length() > runs.longest->time.length()) {
            runs.longest = &launch;
        }
        runs.time += static_cast<double>(launch.time.length());
        runs.distorted = runs.distorted || launch.measurements->distorted;
        ++runs.count;
    }
    return kernels;
}

double change_of_time(const KernelPair& pair) {
    const auto in_both = static_cast<double>(std::min(pair.a.count, pair.b.count));
    return in_both > 0 ? in_both * std::abs(pair.b.mean() - pair.a.mean()) : pair.a.time + pair.b.time;
}

} // namespace

std::vector<KernelPair> pair_kernels(const TracePart& a, const TracePart& b) {
    std::vector<KernelPair> pairs;
    std::map<std::string_view, size_t> places;
    for (const KernelRuns& runs : kernel_runs(a)) {
        places[full_name_of(*runs.longest)] = pairs.size();
        pairs.push_back({.a = runs});
    }
    std::vector<KernelRuns> only_in_b;
    for (const KernelRuns& runs : kernel_runs(b)) {
        if (const auto place = places.find(full_name_of(*runs.longest)); place != places.end()) {
            pairs[place->second].b = runs;
        } else {
            only_in_b.push_back(runs);
        }
    }

    // In programs, order says nothing about which kernel replaced which.
    const bool by_order =
        (!is_program(a.trace) && !is_program(b.trace)) || (pairs.size() == 1 && only_in_b.size() == 1);
    size_t next = by_order ? 0 : pairs.size();
    for (const KernelRuns& runs : only_in_b) {
        while (next < pairs.size() && pairs[next].b.count > 0) {
            ++next;
        }
        if (next == pairs.size()) {
            pairs.emplace_back();
        }
        pairs[next].b = runs;
    }
    std::ranges::stable_sort(pairs, std::greater{}, change_of_time);
    return pairs;
}

} // namespace smscope
