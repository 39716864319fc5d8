#pragma once

#include "core/occupancy/occupancy.h"
#include "core/trace/trace.h"

#include <cstdint>
#include <vector>

namespace smscope {

inline constexpr size_t max_partitions = 4;

/// A block's place: its SM, and which of the SM's partitions hold one warp more than the others. That is all
/// that freeing it needs, so the pool does not number its slots.
struct Seat {
    int sm = 0;
    unsigned fuller_partitions = 0;
};

/// What each block of one launch takes from an SM.
struct Demand {
    int warps_each = 0;      ///< In every partition of the SM.
    int warps_left_over = 0; ///< One each, in the emptiest partitions.
    int registers = 0;       ///< Per warp.
    int smem = 0;
    int barriers = 0;
    Occupancy fit; ///< Alone on an SM with all its shared memory: the pools and the launch's own cap.
    int max_blocks = 0;
    int required_config = 0; ///< What a busy SM must already have.
    int own_config = 0;      ///< What an idle SM is given.
    int cluster = 1;
};

Demand demand_of(const Architecture& arch, const BlockShape& shape, int cluster);

/// The SMs' free resources, and where the next block goes.
///
/// One launch is selected at a time. An SM's "room" is how many more of that launch's blocks it could take. A
/// block goes to the SM with the most room, and among equals to the one of lowest "rank": its place in the
/// fixed order in which the hardware breaks ties. Room is kept up to date as blocks come and go, so that
/// placing a block costs the same whatever the number of SMs and blocks.
class SmPool {
public:
    explicit SmPool(const Device& device);

    /// O(SMs + resident blocks). `demands` must outlive the pool; `launch` indexes it.
    void select(const std::vector<Demand>& demands, LaunchIndex launch);

    /// Takes room for the next block, or cluster of blocks, and lists its SMs; false if there is none.
    bool place(std::vector<Seat>& seats);
    void release(Seat seat, LaunchIndex launch);

    /// Whether some SM would have room if only its shared memory configuration were larger.
    [[nodiscard]] bool locked_out_by_config() const;

private:
    /// A warp lives in one quarter of the SM, and takes its registers from that quarter alone.
    struct Partition {
        int warps = 0;
        int registers = 0;
    };

    struct Sm {
        int id = 0;
        size_t group = 0;
        int blocks = 0;
        std::array<Partition, max_partitions> partitions{};
        int smem = 0;
        int barriers = 0;
        int config = 0; ///< Shared memory. The first block on an idle SM sets it, until the SM is idle again.
        int own_blocks = 0; ///< Of the selected launch.
        int room = 0;
        std::vector<LaunchIndex> residents; ///< Their launches.
    };

    /// What a cluster takes at a time: one SM, or a pair.
    struct Unit {
        int room = 0;
        size_t first = 0; ///< Its place in its group.
    };

    [[nodiscard]] int room_on(const Sm& sm, int config) const;
    [[nodiscard]] int room_in_partitions(const Sm& sm, int most) const;
    void hold(Sm& sm, Seat seat, const Demand& demand, int sign) const;
    [[nodiscard]] unsigned emptiest_partitions(const Sm& sm, int count) const;
    void update_room(size_t rank);
    void take(size_t rank, std::vector<Seat>& seats);
    bool place_cluster(std::vector<Seat>& seats);
    void list_units(const std::vector<size_t>& group, size_t width, std::vector<Unit>& units) const;

    int partitions_;
    std::vector<Sm> sms_; ///< In the order that breaks ties.
    std::vector<size_t> rank_of_id_;
    std::vector<std::vector<size_t>> groups_; ///< The ranks that a cluster must stay among.
    std::vector<int> sms_with_room_;          ///< By group.
    size_t next_group_ = 0;                   ///< Where the search for the next cluster begins.
    std::vector<Unit> units_;                 ///< This and the next are kept only to spare allocations.
    std::vector<Unit> best_units_;

    const std::vector<Demand>* demands_ = nullptr;
    const Demand* demand_ = nullptr;
    LaunchIndex launch_ = 0;

    /// A bit set of ranks for each amount of room, so that the roomiest SM is found in constant time.
    std::vector<std::uint64_t> ranks_by_room_;
    size_t words_ = 0;  ///< In each of those sets.
    int most_room_ = 0; ///< No SM has more.
};

} // namespace smscope
