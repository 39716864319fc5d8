#include "core/analysis/sm_room.h"

#include "core/occupancy/smem_config.h"
#include "core/trace/launch_stats.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace smscope {
namespace {

struct SmLoad {
    std::array<std::int64_t, all_resources.size()> taken{};
    int blocks = 0;
    int config = INT32_MAX; ///< Set by whichever block found the SM idle, so at least the least of theirs.
    std::set<LaunchIndex> launches;
};

bool has_room(const SmLoad& load, const Occupancy& fit, const Architecture& arch) {
    const auto fits = [&](Resource resource, int pool) {
        return load.taken[static_cast<size_t>(resource)] + fit.use(resource).granted <= pool;
    };
    return load.blocks < arch.max_blocks && fits(Resource::warps, fit.use(Resource::warps).pool) &&
           fits(Resource::registers, arch.registers) && fits(Resource::shared_memory, arch.max_smem());
}

} // namespace

std::optional<SmRoom> room_at(const Trace& trace, LaunchIndex launch, std::span<const LaunchIndex> running,
                              Ticks time) {
    const LaunchTrace& waiting = trace.launches[launch];
    const Device& device = trace.devices[static_cast<size_t>(waiting.device)];
    const auto fit = theory_of(trace, waiting);
    if (!fit) {
        return {};
    }
    std::map<int, SmLoad> loads;
    for (const LaunchIndex index : running) {
        const LaunchTrace& other = trace.launches[index];
        const auto theory = theory_of(trace, other);
        if (!theory || other.blocks.empty() || other.dropped_blocks > 0) {
            return {};
        }
        for (const Block& block : other.blocks) {
            if (block.start > time || block.end <= time) {
                continue;
            }
            SmLoad& load = loads[block.sm];
            ++load.blocks;
            load.config = std::min(load.config, theory->smem_config);
            load.launches.insert(index);
            for (size_t resource = 0; resource < load.taken.size(); ++resource) {
                load.taken[resource] += theory->uses[resource].granted;
            }
        }
    }
    // What it needs can be less than what it was given on idle SMs.
    BlockShape shape = *waiting.shape;
    shape.smem_config.reset();
    SmRoom room{.open = std::max(0, device.sm_count - static_cast<int>(loads.size())),
                .needed_config = std::min(required_smem_config(device.arch, shape), fit->smem_config)};
    std::set<LaunchIndex> lockers;
    std::map<LaunchIndex, int> full_sms_held;
    for (const auto& [sm, load] : loads) {
        if (!has_room(load, *fit, device.arch)) {
            for (const LaunchIndex index : load.launches) {
                ++full_sms_held[index];
            }
            continue;
        }
        if (load.config >= room.needed_config) {
            ++room.open;
        } else {
            room.locked.push_back(sm);
            room.largest_locked_config = std::max(room.largest_locked_config, load.config);
            lockers.insert(load.launches.begin(), load.launches.end());
        }
    }
    if (!full_sms_held.empty()) {
        room.holder =
            std::ranges::max_element(full_sms_held, {}, [](const auto& held) { return held.second; })->first;
    }
    room.lockers.assign(lockers.begin(), lockers.end());
    return room;
}

} // namespace smscope
