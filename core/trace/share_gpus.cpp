// A profile tells when each kernel started and ended, but not what room it had. This works that out by the
// rules of the block scheduler's model, going through the starts and ends in order of time.
//
// A launch that has started and not ended is a "tenant". It holds "seats": places on SMs, each of which runs
// its blocks one after another. Taking a seat starts a block, so it never takes more seats than it has
// blocks.
//
// - A new tenant takes the room that the others leave, on the roomiest SMs first.
// - One that ends before an older tenant cannot have waited for it. So it also gets the seats that the
//   older one has blocks left to give up.
// - It did start, so if there is no room at all, an SM is cleared for it.
// - When a tenant ends, those with blocks left take its room.

#include "core/trace/share_gpus.h"

#include "core/base/math.h"
#include "core/occupancy/smem_config.h"
#include "core/trace/launch_stats.h"
#include "core/trace/reach.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

namespace smscope {
namespace {

/// No GPU runs more kernels at once. Only so many are asked to take or give room, which bounds the work.
constexpr size_t most_concurrent_kernels = 128;

/// What blocks hold of one SM. A warp lives in one partition, and takes its registers there; each launch is
/// taken to load the same partition most.
struct SmLoad {
    int blocks = 0;
    int partition_warps = 0;
    int partition_registers = 0;
    int smem = 0;
    int barriers = 0;

    void add(const SmLoad& other, int sign) {
        blocks += sign * other.blocks;
        partition_warps += sign * other.partition_warps;
        partition_registers += sign * other.partition_registers;
        smem += sign * other.smem;
        barriers += sign * other.barriers;
    }
};

struct SharedSm {
    SmLoad load;
    int smem_config = 0; ///< The first block on an idle SM sets it.
};

class Tenant {
public:
    Tenant(LaunchTrace& launch, const Device& device, const Occupancy& theory, const Reach& reach)
        : launch_(&launch), theory_(theory), reach_(reach), unstarted_(launch.grid->count()),
          partitions_(std::max(1, device.arch.partitions * theory.max_warps / device.arch.max_warps)),
          most_smem_(device.arch.max_smem() / (device.arch.max_warps / theory.max_warps)),
          held_(static_cast<size_t>(device.sm_count)), allowed_(held_.size(), true) {
        BlockShape asked = *launch.shape;
        asked.smem_config.reset();
        required_config_ = std::min(required_smem_config(device.arch, asked), own_config());
    }

    [[nodiscard]] Ticks end() const { return launch_->time.end; }
    [[nodiscard]] int held_on(size_t sm) const { return held_[sm]; }
    [[nodiscard]] std::int64_t held() const { return total_held_; }
    /// How many more seats it could fill.
    [[nodiscard]] std::int64_t wanted() const { return std::min(unstarted_, reach_.slots - total_held_); }
    /// How many it could give up, and fill again later.
    [[nodiscard]] std::int64_t spare() const { return std::min(unstarted_ - wanted(), total_held_ - 1); }
    [[nodiscard]] bool may_use(size_t sm) const { return allowed_[sm]; }

    /// Once only its last wave of equal blocks is left: how many of its seats that wave leaves empty.
    [[nodiscard]] std::int64_t idle_seats_at(Ticks now) const {
        const std::int64_t blocks = launch_->grid->count();
        const std::int64_t waves = (blocks - 1) / reach_.slots + 1;
        const bool in_last_wave = end() - now <= launch_->time.length() / waves;
        return in_last_wave ? total_held_ - (blocks - (waves - 1) * reach_.slots) : 0;
    }
    void stop_taking_seats() { unstarted_ = 0; }

    /// For a launch that ran where the predicted configurations would have locked it out.
    void ignore_smem_configs() { obeys_configs_ = false; }

    /// A launch with only some SMs in its reach gets the emptiest, and keeps to them.
    void choose_sms(const std::vector<SharedSm>& sms) {
        if (std::cmp_less(reach_.sms, sms.size())) {
            std::vector<size_t> order(sms.size());
            std::iota(order.begin(), order.end(), size_t{0});
            std::ranges::stable_sort(order, {}, [&](size_t sm) { return sms[sm].load.partition_warps; });
            for (auto i = static_cast<size_t>(reach_.sms); i < order.size(); ++i) {
                allowed_[order[i]] = false;
            }
        }
    }

    /// How many more of its blocks fit, if the SM is as given.
    [[nodiscard]] int room_on(size_t id, const SharedSm& sm) const {
        if (!allowed_[id]) {
            return 0;
        }
        const int own = held_[id];
        if (sm.load.blocks == own && (own == 0 || sm.smem_config >= own_config())) {
            return reach_.blocks_per_sm - own;
        }
        if (obeys_configs_ && sm.smem_config < required_config_) {
            return 0;
        }
        SmLoad others = sm.load;
        others.add(load_of(own), -1);
        const SmLoad one = load_of(1);
        const auto fitting = [](int free, int each) { return each > 0 ? free / each : INT16_MAX; };
        const int partition_warps =
            std::min(theory_.max_warps / partitions_ - others.partition_warps,
                     fitting(pool(Resource::registers) / partitions_ - others.partition_registers,
                             registers_per_warp()));
        const int most =
            std::min({reach_.blocks_per_sm, pool(Resource::blocks) - others.blocks,
                      partition_warps * partitions_ / theory_.warps_per_block,
                      fitting((obeys_configs_ ? sm.smem_config : most_smem_) - others.smem, one.smem),
                      fitting(pool(Resource::barriers) - others.barriers, one.barriers)});
        return std::max(0, most - own);
    }

    /// The SM as it would be with `change` more of this launch's blocks.
    [[nodiscard]] SharedSm changed(size_t id, SharedSm sm, int change) const {
        if (sm.load.blocks == 0) {
            sm.smem_config = own_config();
        }
        sm.load.add(load_of(held_[id]), -1);
        sm.load.add(load_of(held_[id] + change), 1);
        return sm;
    }

    void take_seat(size_t id, SharedSm& sm, Ticks now) {
        sm = changed(id, sm, 1);
        const size_t layer = static_cast<size_t>(held_[id]++) * held_.size();
        taken_at_.resize(std::max(taken_at_.size(), layer + held_.size()));
        taken_at_[layer + id] = now;
        ++total_held_;
        --unstarted_;
    }

    void leave_seat(size_t id, SharedSm& sm, Ticks now) {
        sm = changed(id, sm, -1);
        --total_held_;
        const Ticks taken = taken_at_[static_cast<size_t>(--held_[id]) * held_.size() + id];
        if (taken == now) {
            ++unstarted_;
            return;
        }
        const TimeRange time{taken - launch_->time.start, now - launch_->time.start};
        std::vector<Seats>& seats = launch_->shared_seats.edit();
        if (!seats.empty() && seats.back().time == time &&
            std::cmp_equal(seats.back().first_sm + seats.back().count, id)) {
            ++seats.back().count;
        } else {
            seats.push_back({.time = time, .first_sm = static_cast<int>(id), .count = 1});
        }
    }

    /// Leaves `count` seats, from the SMs where it has most.
    void leave_seats(std::int64_t count, std::vector<SharedSm>& sms, Ticks now) {
        for (auto layer = static_cast<int>(taken_at_.size() / held_.size()); layer > 0; --layer) {
            for (size_t id = 0; id < sms.size() && count > 0; ++id) {
                if (held_[id] == layer) {
                    leave_seat(id, sms[id], now);
                    --count;
                }
            }
        }
    }

    void finish(std::vector<SharedSm>& sms) {
        leave_seats(total_held_, sms, end());
        if (launch_->shared_seats->empty()) {
            // More launches started with it than the GPU holds, so its blocks are given no time.
            launch_->shared_seats.edit().push_back({.count = 1});
        }
    }

private:
    [[nodiscard]] int pool(Resource resource) const { return theory_.use(resource).pool; }
    [[nodiscard]] int own_config() const { return pool(Resource::shared_memory); }
    [[nodiscard]] int registers_per_warp() const {
        return theory_.use(Resource::registers).granted / theory_.warps_per_block;
    }
    [[nodiscard]] SmLoad load_of(int blocks) const {
        const int warps = ceil_div(blocks * theory_.warps_per_block, partitions_);
        const int barriers = pool(Resource::barriers) > 0 ? theory_.use(Resource::barriers).granted : 0;
        return {.blocks = blocks,
                .partition_warps = warps,
                .partition_registers = warps * registers_per_warp(),
                .smem = blocks * theory_.use(Resource::shared_memory).granted,
                .barriers = blocks * barriers};
    }

    LaunchTrace* launch_;
    Occupancy theory_;
    Reach reach_;
    std::int64_t unstarted_; ///< Its blocks, less one for each seat that it has taken.
    int partitions_;
    int most_smem_;
    int required_config_ = 0;
    bool obeys_configs_ = true;
    std::vector<int> held_; ///< Seats, by SM.
    std::int64_t total_held_ = 0;
    std::vector<bool> allowed_;
    std::vector<Ticks> taken_at_; ///< For every SM's first seat, then for every SM's second, and so on.
};

class SharedGpu {
public:
    explicit SharedGpu(int sm_count) : sms_(static_cast<size_t>(sm_count)), room_(sms_.size()) {}

    /// Tenants must come in order of their starts.
    void admit(Tenant tenant, Ticks now) {
        run_until(now);
        for (Tenant& older : first_to_end()) {
            if (const std::int64_t idle = older.idle_seats_at(now); idle > 0) {
                older.leave_seats(idle, sms_, now);
                older.stop_taking_seats();
            }
        }
        tenant.choose_sms(sms_);
        fill(tenant, now);
        for (Tenant& older : first_to_end()) {
            if (older.end() > tenant.end()) {
                hand_over(older, tenant, now);
            }
        }
        if (tenant.held() == 0) {
            tenant.ignore_smem_configs();
            fill(tenant, now);
        }
        if (tenant.held() == 0) {
            clear_an_sm_for(tenant, now);
            fill(tenant, now);
        }
        const Ticks end = tenant.end();
        tenants_.emplace(end, std::move(tenant));
    }

    void run_until(Ticks time) {
        while (!tenants_.empty() && tenants_.begin()->first <= time) {
            const Ticks now = tenants_.begin()->first;
            while (!tenants_.empty() && tenants_.begin()->first == now) {
                tenants_.begin()->second.finish(sms_);
                tenants_.erase(tenants_.begin());
            }
            for (Tenant& tenant : first_to_end()) {
                fill(tenant, now);
            }
        }
    }

private:
    std::vector<std::reference_wrapper<Tenant>> first_to_end() {
        std::vector<std::reference_wrapper<Tenant>> first;
        for (auto at = tenants_.begin(); at != tenants_.end() && first.size() < most_concurrent_kernels;
             ++at) {
            first.emplace_back(at->second);
        }
        return first;
    }

    /// Each block goes to the SM with room for the most further blocks of its kind.
    void fill(Tenant& tenant, Ticks now) {
        if (tenant.wanted() <= 0) {
            return;
        }
        for (size_t id = 0; id < sms_.size(); ++id) {
            room_[id] = tenant.room_on(id, sms_[id]);
        }
        for (int level = std::ranges::max(room_); level > 0; --level) {
            for (size_t id = 0; id < sms_.size() && tenant.wanted() > 0; ++id) {
                if (room_[id] >= level) {
                    tenant.take_seat(id, sms_[id], now);
                }
            }
        }
    }

    /// Goes round the SMs. On each, `older` gives up as few seats as make room for a block of `tenant`.
    void hand_over(Tenant& older, Tenant& tenant, Ticks now) {
        for (std::int64_t before = -1; tenant.held() > before;) {
            before = tenant.held();
            for (size_t id = 0; id < sms_.size() && tenant.wanted() > 0 && older.spare() > 0; ++id) {
                const auto most = static_cast<int>(std::min<std::int64_t>(older.held_on(id), older.spare()));
                int given = 0;
                while (given <= most && tenant.room_on(id, older.changed(id, sms_[id], -given)) == 0) {
                    ++given;
                }
                if (given > most) {
                    continue;
                }
                for (; given > 0; --given) {
                    older.leave_seat(id, sms_[id], now);
                }
                tenant.take_seat(id, sms_[id], now);
            }
        }
    }

    /// Takes the last SM on which no tenant would lose its only seats, or else the last of all.
    void clear_an_sm_for(const Tenant& tenant, Ticks now) {
        const auto older = first_to_end();
        std::optional<size_t> chosen;
        for (size_t id = sms_.size(); id-- > 0;) {
            const auto has_only_this = [&](const Tenant& other) {
                return other.held() > 0 && other.held() == other.held_on(id);
            };
            if (tenant.may_use(id) && std::ranges::none_of(older, has_only_this)) {
                chosen = id;
                break;
            }
            if (tenant.may_use(id) && !chosen) {
                chosen = id;
            }
        }
        const size_t id = chosen.value_or(0);
        for (Tenant& other : older) {
            while (other.held_on(id) > 0 && tenant.room_on(id, sms_[id]) == 0) {
                other.leave_seat(id, sms_[id], now);
            }
        }
    }

    std::vector<SharedSm> sms_;
    std::vector<int> room_;                ///< Kept only to spare allocations.
    std::multimap<Ticks, Tenant> tenants_; ///< By their ends.
};

/// `launches` are those of one device, in order of their starts.
void share_gpu(const Trace& trace, const Device& device, const std::vector<LaunchTrace*>& launches,
               const Progress& progress) {
    SharedGpu gpu(device.sm_count);
    Ticks busy_until = INT64_MIN;
    for (size_t i = 0; i < launches.size(); ++i) {
        if (i % 1024 == 1023) {
            progress.step(static_cast<double>(i) / static_cast<double>(launches.size()), "Sharing out SMs");
        }
        LaunchTrace& launch = *launches[i];
        const bool overlaps = launch.time.start < busy_until ||
                              (i + 1 < launches.size() && launches[i + 1]->time.start < launch.time.end);
        busy_until = std::max(busy_until, launch.time.end);
        if (const auto theory = overlaps ? theory_of(trace, launch) : std::nullopt) {
            if (const auto reach = reach_of(device, launch, theory->blocks_per_sm)) {
                gpu.admit(Tenant(launch, device, *theory, *reach), launch.time.start);
            }
        }
    }
    gpu.run_until(INT64_MAX);
}

} // namespace

void share_gpus(Trace& trace, const Progress& progress) {
    std::vector<std::vector<LaunchTrace*>> by_device(trace.devices.size());
    for (LaunchTrace& launch : trace.launches) {
        launch.shared_seats = {};
        if (launch.detail == BlockDetail::on_demand && launch.blocks.empty() && launch.grid &&
            launch.time.length() > 0) {
            by_device.at(static_cast<size_t>(launch.device)).push_back(&launch);
        }
    }
    for (size_t device = 0; device < by_device.size(); ++device) {
        std::ranges::stable_sort(by_device[device], {},
                                 [](const LaunchTrace* launch) { return launch->time.start; });
        share_gpu(trace, trace.devices[device], by_device[device], progress);
    }
}

} // namespace smscope
