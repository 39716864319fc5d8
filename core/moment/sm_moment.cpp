#include "core/moment/sm_moment.h"

#include "core/occupancy/smem_config.h"
#include "core/trace/launch_stats.h"

#include <algorithm>
#include <map>

namespace smscope {
namespace {

std::optional<Queued> first_in_line(const Timeline& timeline, size_t device, Ticks time) {
    const std::vector<Queued> queue = queue_at(timeline, device, time);
    if (queue.empty()) {
        return std::nullopt;
    }
    const auto is_ready = [](const Queued& queued) { return !queued.behind; };
    if (std::ranges::count_if(queue, is_ready) > 1) {
        const std::optional<BlockRef> next = next_to_start(timeline, device, time);
        const auto soonest = next ? std::ranges::find(queue, next->launch, &Queued::launch) : queue.end();
        if (soonest != queue.end() && is_ready(*soonest)) {
            return *soonest;
        }
    }
    const auto ready = std::ranges::find_if(queue, is_ready);
    return ready != queue.end() ? *ready : queue.front();
}

/// As Occupancy::use(), but SGPRs become a pool too: of the warps that their number allows.
ResourceUse pooled_use(const Occupancy& fit, Resource resource) {
    ResourceUse use = fit.use(resource);
    if (resource == Resource::scalar_registers) {
        use.granted = use.limit ? fit.warps_per_block : 0;
        use.asked = use.granted;
        use.pool = use.limit.value_or(0) * fit.warps_per_block;
    }
    return use;
}

/// Shares out an SM whose blocks' shapes are known.
class SmAccountant {
public:
    SmAccountant(const Timeline& timeline, const SmMoment& moment)
        : trace_(timeline.trace()), residents_(moment.residents), subject_(*moment.subject),
          subject_waits_(moment.next && moment.next->launch == subject_ && !moment.next->behind) {
        add_fit(subject_);
        for (const Resident& resident : residents_) {
            add_fit(resident.block.launch);
        }
    }

    [[nodiscard]] bool knows_shapes() const { return knows_shapes_; }

    [[nodiscard]] ResourceRoom room_of(Resource resource) const {
        const ResourceUse own = pooled_use(fits_.at(subject_), resource);
        ResourceRoom room{.resource = resource};
        for (const auto& [launch, fit] : fits_) {
            room.capacity = std::max(room.capacity, pooled_use(fit, resource).pool);
        }
        for (const Resident& resident : residents_) {
            const ResourceUse use = pooled_use(fits_.at(resident.block.launch), resource);
            room.holdings.push_back({use.asked, use.granted});
        }
        room.usable = own.pool > 0 ? own.pool : room.capacity;
        if (subject_waits_) {
            room.next = {own.asked, own.granted};
        }
        if (resource == Resource::registers) {
            leave_out_scraps(room, own);
        } else if (resource == Resource::shared_memory) {
            apply_configuration(room);
        }
        return room;
    }

private:
    void add_fit(LaunchIndex launch) {
        if (fits_.contains(launch)) {
            return;
        }
        const std::optional<Occupancy> fit = explained_theory_of(trace_, trace_.launches[launch]);
        knows_shapes_ = knows_shapes_ && fit;
        fits_[launch] = fit.value_or(Occupancy{});
    }

    /// A warp takes all its registers from one partition, so what is left can add up to a block and hold
    /// none.
    static void leave_out_scraps(ResourceRoom& room, const ResourceUse& own) {
        const auto is_alike = [&](const Holding& holding) { return holding.granted == own.granted; };
        if (own.limit && (*own.limit + 1) * own.granted <= room.usable &&
            std::ranges::all_of(room.holdings, is_alike)) {
            room.usable = *own.limit * own.granted;
        }
    }

    /// A busy SM keeps the configuration that it has, which may be too small for another launch.
    void apply_configuration(ResourceRoom& room) const {
        const LaunchTrace& launch = trace_.launches[subject_];
        const Architecture& arch = trace_.devices[static_cast<size_t>(launch.device)].arch;
        if (arch.smem_configs.size() < 2) {
            return;
        }
        room.capacity = std::max(room.capacity, arch.max_smem());
        int configured = 0;
        bool has_others = false;
        for (const Resident& resident : residents_) {
            has_others = has_others || resident.block.launch != subject_;
            configured =
                std::max(configured, theory_of(trace_, trace_.launches[resident.block.launch])->smem_config);
        }
        if (!subject_waits_ || !has_others) {
            return;
        }
        BlockShape shape = *launch.shape;
        shape.smem_config.reset();
        const int needed =
            std::min(required_smem_config(arch, shape), theory_of(trace_, launch)->smem_config);
        room.usable = configured;
        if (configured < needed && room.lacking() == 0) {
            // The block would fit the bytes, but not the configuration, so none of them is of use to it.
            room.usable = room.taken();
        }
    }

    const Trace& trace_;
    const std::vector<Resident>& residents_;
    LaunchIndex subject_;
    bool subject_waits_;
    std::map<LaunchIndex, Occupancy> fits_;
    bool knows_shapes_ = true;
};

/// For a trace that tells only how many blocks, or lone warps, an SM held.
ResourceRoom counted_room(const Timeline& timeline, size_t device, size_t residents) {
    const Architecture& arch = timeline.trace().devices[device].arch;
    const bool counts_warps = records_are_warps(timeline.trace()) && arch.known();
    const int capacity = counts_warps ? arch.max_warps : std::max(timeline.devices()[device].peak_slots, 1);
    return {.resource = counts_warps ? Resource::warps : Resource::blocks,
            .capacity = capacity,
            .usable = capacity,
            .holdings = std::vector<Holding>(residents, Holding{1, 1})};
}

/// What an idle SM has to offer.
std::vector<ResourceRoom> idle_rooms(const Architecture& arch) {
    std::vector<ResourceRoom> rooms;
    const Occupancy fit = occupancy(arch, {});
    for (const Resource resource :
         {Resource::warps, Resource::blocks, Resource::registers, Resource::shared_memory}) {
        rooms.push_back(
            {.resource = resource, .capacity = fit.use(resource).pool, .usable = fit.use(resource).pool});
    }
    return rooms;
}

/// Barriers and SGPRs show only where they are counted.
bool is_worth_showing(const ResourceRoom& room) {
    const bool is_rare = room.resource == Resource::barriers || room.resource == Resource::scalar_registers;
    return room.capacity > 0 && (!is_rare || room.taken() + room.next.granted > 0);
}

} // namespace

int ResourceRoom::taken() const {
    std::int64_t sum = 0;
    for (const Holding& holding : holdings) {
        sum += holding.granted;
    }
    // A file may put any number of blocks on an SM.
    return static_cast<int>(std::min<std::int64_t>(sum, INT32_MAX / 2));
}

int ResourceRoom::lacking() const {
    return next.granted > 0 ? std::max(0, taken() + next.granted - usable) : 0;
}

std::vector<Resource> SmMoment::lacking() const {
    std::vector<Resource> short_of;
    for (const ResourceRoom& room : resources) {
        if (room.lacking() > 0) {
            short_of.push_back(room.resource);
        }
    }
    return short_of;
}

SmMoment sm_moment(const Timeline& timeline, size_t row, Ticks time) {
    const auto device = static_cast<size_t>(timeline.rows()[row].device);
    const Architecture& arch = timeline.trace().devices[device].arch;
    SmMoment moment{.residents = residents_at(timeline, row, time),
                    .knows_shapes = timeline.knows_shapes() && arch.known(),
                    .next = first_in_line(timeline, device, time)};
    if (moment.next && (!moment.next->behind || moment.residents.empty())) {
        moment.subject = moment.next->launch;
    } else if (!moment.residents.empty()) {
        moment.subject = moment.residents.front().block.launch;
    }

    if (moment.knows_shapes && moment.subject) {
        const SmAccountant accountant(timeline, moment);
        moment.knows_shapes = accountant.knows_shapes();
        for (size_t i = 0; i < all_resources.size() && moment.knows_shapes; ++i) {
            if (ResourceRoom room = accountant.room_of(all_resources[i]); is_worth_showing(room)) {
                moment.resources.push_back(std::move(room));
            }
        }
    } else if (moment.knows_shapes) {
        moment.resources = idle_rooms(arch);
    }
    if (!moment.knows_shapes) {
        moment.resources = {counted_room(timeline, device, moment.residents.size())};
    }
    return moment;
}

} // namespace smscope
