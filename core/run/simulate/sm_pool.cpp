#include "core/run/simulate/sm_pool.h"

#include "core/base/math.h"
#include "core/occupancy/smem_config.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

namespace smscope {
namespace {

/// The device's own groups if they cover it; otherwise runs of 16, the usual size of a GPC.
std::vector<std::vector<int>> cluster_groups_of(const Device& device) {
    std::ptrdiff_t listed = 0;
    for (const auto& group : device.cluster_groups) {
        listed += std::ssize(group);
    }
    if (listed == device.sm_count) {
        return device.cluster_groups;
    }
    const int size = std::max(16, device.arch.max_cluster);
    std::vector<std::vector<int>> groups(static_cast<size_t>(ceil_div(device.sm_count, size)));
    for (int sm = 0; sm < device.sm_count; ++sm) {
        groups[static_cast<size_t>(sm / size)].push_back(sm);
    }
    return groups;
}

/// SM ids by rank: lone pairs first, then round the groups a pair at a time. By id, unless the groups are
/// `known`.
std::vector<int> tie_order(const std::vector<std::vector<int>>& groups, bool known) {
    std::vector<std::pair<size_t, int>> turns;
    for (const auto& group : groups) {
        for (size_t i = 0; i < group.size(); ++i) {
            const bool goes_first = !known || group.size() <= 2;
            // A group's SM number i has its turn in round 1 + i / 2.
            turns.emplace_back(goes_first ? 0 : 1 + i / 2, group[i]);
        }
    }
    std::ranges::sort(turns);
    std::vector<int> order;
    order.reserve(turns.size());
    for (const auto& [turn, sm] : turns) {
        order.push_back(sm);
    }
    return order;
}

int partitions_of(const Architecture& arch) {
    return std::min<int>(arch.partitions, max_partitions);
}

} // namespace

Demand demand_of(const Architecture& arch, const BlockShape& shape, int cluster) {
    BlockShape roomiest = shape;
    roomiest.smem_config = arch.max_smem();
    const Occupancy fit = occupancy(arch, roomiest);
    // In CU mode a block draws on half of the configured LDS.
    const auto usable_part_of = [&](int config) {
        return static_cast<int>(std::int64_t{config} * fit.use(Resource::shared_memory).pool /
                                arch.max_smem());
    };
    const bool capped = cluster > 1 && arch.max_clustered_blocks > 0;
    return {.warps_each = fit.warps_per_block / partitions_of(arch),
            .warps_left_over = fit.warps_per_block % partitions_of(arch),
            .registers = fit.use(Resource::registers).granted / fit.warps_per_block,
            .smem = fit.use(Resource::shared_memory).granted,
            .barriers = arch.barriers > 0 ? shape.barriers : 0,
            .fit = fit,
            .max_blocks = capped ? std::min(fit.blocks_per_sm, arch.max_clustered_blocks) : fit.blocks_per_sm,
            .required_config = usable_part_of(required_smem_config(arch, shape)),
            .own_config = usable_part_of(predicted_smem_config(arch, shape)),
            .cluster = cluster};
}

SmPool::SmPool(const Device& device) : partitions_(partitions_of(device.arch)), rank_of_id_(max_sm_count) {
    const auto groups = cluster_groups_of(device);
    for (const int id : tie_order(groups, groups == device.cluster_groups)) {
        rank_of_id_[static_cast<size_t>(id)] = sms_.size();
        sms_.push_back({.id = id});
    }
    for (const auto& group : groups) {
        auto& ranks = groups_.emplace_back();
        for (const int id : group) {
            ranks.push_back(rank_of_id_[static_cast<size_t>(id)]);
            sms_[ranks.back()].group = groups_.size() - 1;
        }
    }
    words_ = ceil_div<size_t>(sms_.size(), 64);
}

void SmPool::select(const std::vector<Demand>& demands, LaunchIndex launch) {
    demands_ = &demands;
    demand_ = &demands[launch];
    launch_ = launch;
    ranks_by_room_.assign(words_ * static_cast<size_t>(demand_->max_blocks + 1), 0);
    most_room_ = 0;
    sms_with_room_.assign(groups_.size(), 0);
    for (size_t rank = 0; rank < sms_.size(); ++rank) {
        sms_[rank].own_blocks = static_cast<int>(std::ranges::count(sms_[rank].residents, launch));
        sms_[rank].room = 0;
        update_room(rank);
    }
}

int SmPool::room_on(const Sm& sm, int config) const {
    const Demand& demand = *demand_;
    int room = std::min(demand.max_blocks - sm.own_blocks, demand.fit.use(Resource::blocks).pool - sm.blocks);
    const auto limit_by = [&](int free, int each) {
        // Comparing first spares most of the divisions.
        if (each > 0 && free < room * std::int64_t{each}) {
            room = free / each;
        }
    };
    limit_by(config - sm.smem, demand.smem);
    limit_by(demand.fit.use(Resource::barriers).pool - sm.barriers, demand.barriers);
    if (room <= 0) {
        return 0;
    }
    // Alone on the SM, the launch's own limit already covers warps and registers.
    const bool is_alone = sm.blocks == sm.own_blocks;
    return is_alone ? room : room_in_partitions(sm, room);
}

/// Each block gives every partition an equal share of its warps, and those left over one each.
int SmPool::room_in_partitions(const Sm& sm, int most) const {
    const Demand& demand = *demand_;
    const int warps_each = demand.warps_each;
    const int warp_slots = demand.fit.max_warps / partitions_;
    const int register_file = demand.fit.use(Resource::registers).pool / partitions_;
    std::array<int, max_partitions> free_warps{};
    for (size_t i = 0; std::cmp_less(i, partitions_); ++i) {
        free_warps[i] = warp_slots - sm.partitions[i].warps;
        const int registers = register_file - sm.partitions[i].registers;
        if (demand.registers > 0 && registers < free_warps[i] * std::int64_t{demand.registers}) {
            free_warps[i] = registers / demand.registers;
        }
        if (warps_each > 0 && free_warps[i] < most * warps_each) {
            most = free_warps[i] / warps_each;
        }
    }
    // The equal shares of `most` blocks fit. Each partition can then take one left-over warp of each block.
    for (; most > 0; --most) {
        int left_over = 0;
        for (size_t i = 0; std::cmp_less(i, partitions_); ++i) {
            left_over += std::min(most, free_warps[i] - most * warps_each);
        }
        if (left_over >= most * demand.warps_left_over) {
            break;
        }
    }
    return std::max(most, 0);
}

/// Adds (or, with -1, removes) one block's resources.
void SmPool::hold(Sm& sm, Seat seat, const Demand& demand, int sign) const {
    sm.blocks += sign;
    sm.smem += sign * demand.smem;
    sm.barriers += sign * demand.barriers;
    for (size_t i = 0; std::cmp_less(i, partitions_); ++i) {
        const int warps = sign * (demand.warps_each + static_cast<int>(seat.fuller_partitions >> i & 1));
        sm.partitions[i].warps += warps;
        sm.partitions[i].registers += warps * demand.registers;
    }
}

/// A bit for each of the `count` partitions that hold the fewest registers, and then the fewest warps.
unsigned SmPool::emptiest_partitions(const Sm& sm, int count) const {
    unsigned chosen = 0;
    const auto load = [&](size_t i) {
        const bool is_chosen = (chosen >> i & 1) != 0;
        return std::tuple(is_chosen, sm.partitions[i].registers, sm.partitions[i].warps);
    };
    const auto partitions = std::views::iota(size_t{0}, static_cast<size_t>(partitions_));
    for (int i = 0; i < count; ++i) {
        chosen |= 1U << std::ranges::min(partitions, {}, load);
    }
    return chosen;
}

/// Takes the SM out of the lists by room, works its room out again, and puts it back.
void SmPool::update_room(size_t rank) {
    Sm& sm = sms_[rank];
    const auto word_for = [&](int room) -> std::uint64_t& {
        return ranks_by_room_[static_cast<size_t>(room) * words_ + rank / 64];
    };
    const std::uint64_t bit = std::uint64_t{1} << (rank % 64);
    word_for(sm.room) &= ~bit;
    sms_with_room_[sm.group] -= sm.room > 0 ? 1 : 0;

    const int config = sm.blocks == 0 ? demand_->own_config : sm.config;
    sm.room = config >= demand_->required_config ? room_on(sm, config) : 0;

    word_for(sm.room) |= bit;
    sms_with_room_[sm.group] += sm.room > 0 ? 1 : 0;
    most_room_ = std::max(most_room_, sm.room);
}

void SmPool::take(size_t rank, std::vector<Seat>& seats) {
    Sm& sm = sms_[rank];
    if (sm.blocks == 0) {
        sm.config = demand_->own_config;
    }
    const Seat seat{.sm = sm.id, .fuller_partitions = emptiest_partitions(sm, demand_->warps_left_over)};
    hold(sm, seat, *demand_, 1);
    ++sm.own_blocks;
    sm.residents.push_back(launch_);
    update_room(rank);
    seats.push_back(seat);
}

bool SmPool::place(std::vector<Seat>& seats) {
    seats.clear();
    if (demand_->cluster > 1) {
        return place_cluster(seats);
    }
    for (; most_room_ > 0; --most_room_) {
        for (size_t word = 0; word < words_; ++word) {
            const std::uint64_t ranks = ranks_by_room_[static_cast<size_t>(most_room_) * words_ + word];
            if (ranks != 0) {
                take(word * 64 + static_cast<size_t>(std::countr_zero(ranks)), seats);
                return true;
            }
        }
    }
    return false;
}

/// The group's units of `width` SMs that have room, the roomiest first.
void SmPool::list_units(const std::vector<size_t>& group, size_t width, std::vector<Unit>& units) const {
    units.clear();
    for (size_t first = 0; first + width <= group.size(); first += width) {
        const int room = std::min(sms_[group[first]].room, sms_[group[first + width - 1]].room);
        if (room > 0) {
            units.push_back({.room = room, .first = first});
        }
    }
    std::ranges::sort(units, {}, [](const Unit& unit) { return std::pair(-unit.room, unit.first); });
}

/// A cluster goes to the group where the fullest SM that it would need has the most room. Groups take turns
/// to win a tie.
bool SmPool::place_cluster(std::vector<Seat>& seats) {
    // Unless its blocks fill an SM each, a cluster takes SMs in pairs: both halves of a TPC.
    const size_t width = demand_->max_blocks > 1 && demand_->cluster % 2 == 0 ? 2 : 1;
    const size_t needed = static_cast<size_t>(demand_->cluster) / width;
    std::optional<size_t> best_group;
    size_t group = next_group_;
    for (size_t turn = 0; turn < groups_.size(); ++turn, ++group) {
        if (group == groups_.size()) {
            group = 0;
        }
        if (sms_with_room_[group] < demand_->cluster) {
            continue;
        }
        list_units(groups_[group], width, units_);
        if (units_.size() >= needed &&
            (!best_group || units_[needed - 1].room > best_units_[needed - 1].room)) {
            best_units_.swap(units_);
            best_group = group;
        }
    }
    if (!best_group) {
        return false;
    }
    next_group_ = *best_group + 1;
    for (size_t unit = 0; unit < needed; ++unit) {
        for (size_t half = 0; half < width; ++half) {
            take(groups_[*best_group][best_units_[unit].first + half], seats);
        }
    }
    return true;
}

void SmPool::release(Seat seat, LaunchIndex launch) {
    const size_t rank = rank_of_id_[static_cast<size_t>(seat.sm)];
    Sm& sm = sms_[rank];
    hold(sm, seat, (*demands_)[launch], -1);
    sm.own_blocks -= launch == launch_ ? 1 : 0;
    const auto resident = std::ranges::find(sm.residents, launch);
    *resident = sm.residents.back();
    sm.residents.pop_back();
    update_room(rank);
}

bool SmPool::locked_out_by_config() const {
    return std::ranges::any_of(sms_, [&](const Sm& sm) {
        return sm.blocks > 0 && sm.room == 0 &&
               room_on(sm, demand_->fit.use(Resource::shared_memory).pool) > 0;
    });
}

} // namespace smscope
