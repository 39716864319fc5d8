// Each resource of an SM has a rule, which says what one block is granted of it and so how many blocks it
// allows. The least of those limits is the occupancy.

#include "core/occupancy/occupancy.h"

#include "core/base/math.h"
#include "core/occupancy/smem_config.h"

#include <algorithm>
#include <climits>

namespace smscope {
namespace {

// Requests are clamped far past any limit, so that the sums below cannot overflow.
constexpr int absurd_threads = 1 << 14;
constexpr int absurd_registers = 1 << 12;
constexpr int absurd_bytes = 1 << 28;

/// The share of an SM that blocks draw on: all of it, or one CU of a WGP in CU mode.
struct Unit {
    int warp_size;
    int partitions;
    int divisor; ///< 2 for half of a WGP.
};

Unit unit_of(const Architecture& arch, const BlockShape& shape) {
    const int divisor = arch.has_wgp && shape.cu_mode ? 2 : 1;
    return {.warp_size = arch.has_wgp && shape.wave == 64 ? 64 : arch.warp_size,
            .partitions = arch.partitions / divisor,
            .divisor = divisor};
}

int registers_per_thread(const Architecture& arch, const BlockShape& shape) {
    const int regs = std::clamp(shape.regs, 0, absurd_registers);
    const int agprs = std::clamp(shape.agprs, 0, absurd_registers);
    if (agprs == 0 || arch.agprs == Architecture::Agprs::none) {
        return regs;
    }
    return arch.agprs == Architecture::Agprs::unified ? round_up(regs, 4) + agprs : std::max(regs, agprs);
}

ResourceUse register_use(const Architecture& arch, const Unit& unit, int regs, int threads, int warps) {
    ResourceUse use{.asked = regs * threads, .pool = arch.registers / unit.divisor};
    if (regs == 0) {
        return use;
    }
    if (arch.registers_by_block) {
        use.granted = round_up(round_up(warps, arch.partitions) * unit.warp_size * regs, arch.register_unit);
        use.limit = arch.registers / use.granted;
    } else {
        const int per_warp = round_up(regs * unit.warp_size, arch.register_unit);
        // A warp takes all its registers from one partition.
        const int warps_that_fit = arch.registers / arch.partitions / per_warp * arch.partitions;
        use.granted = per_warp * warps;
        use.limit = warps_that_fit / unit.divisor / warps;
        // The launch check assumes that the block takes the same share of every partition.
        const int checked = std::max(arch.partitions, arch.launch_check_partitions);
        if (arch.max_registers_per_block > 0 &&
            per_warp * round_up(warps, checked) > arch.max_registers_per_block) {
            use.limit = 0;
        }
    }
    if (regs > arch.max_registers_per_thread) {
        use.limit = 0;
    }
    return use;
}

ResourceUse scalar_register_use(const Architecture& arch, const Unit& unit, int sgprs, int warps) {
    ResourceUse use{.asked = sgprs, .granted = sgprs};
    if (arch.max_sgprs > 0 && sgprs > arch.max_sgprs) {
        use.limit = 0;
    } else if (sgprs > 0 && !arch.sgpr_steps.empty()) {
        constexpr int most_warps_per_simd = 10;
        const auto steps_passed =
            std::ranges::count_if(arch.sgpr_steps, [&](int step) { return sgprs > step; });
        use.limit =
            std::max(0, most_warps_per_simd - static_cast<int>(steps_passed)) * unit.partitions / warps;
    }
    return use;
}

ResourceUse warp_use(const Architecture& arch, const Unit& unit, int threads, int warps) {
    const int warp_slots = arch.max_warps / unit.divisor;
    return {.limit = threads > arch.max_threads_per_block ? 0 : warp_slots / warps,
            .asked = threads,
            .granted = warps * unit.warp_size,
            .pool = warp_slots * unit.warp_size};
}

ResourceUse block_slot_use(const Architecture& arch, const Unit& unit, int warps) {
    // AMD's cap counts hardware barriers, which a block of one warp does not take.
    const bool is_uncapped = arch.vendor == Vendor::amd && warps == 1;
    const int slots = (is_uncapped ? arch.max_warps : arch.max_blocks) / unit.divisor;
    return {.limit = slots, .asked = 1, .granted = 1, .pool = slots};
}

ResourceUse barrier_use(const Architecture& arch, int barriers) {
    ResourceUse use{.asked = barriers, .granted = barriers, .pool = arch.barriers};
    if (arch.barriers > 0 && barriers > 0) {
        use.limit = arch.barriers / barriers;
    }
    return use;
}

int configured_smem(const Architecture& arch, const BlockShape& shape, int granted) {
    if (shape.smem_config) {
        return std::clamp(*shape.smem_config, 0, absurd_bytes);
    }
    if (shape.carveout) {
        return smem_config_covering(arch, std::max(granted, preferred_smem(arch, *shape.carveout)));
    }
    return arch.max_smem();
}

} // namespace

std::string_view key_of(Resource resource) {
    constexpr std::array<std::string_view, all_resources.size()> keys{
        "warps", "blocks", "registers", "scalar_registers", "shared_memory", "barriers"};
    return keys[static_cast<size_t>(resource)];
}

std::string label_of(Resource resource, const Architecture& arch) {
    const Words words = words_for(arch);
    const std::array<std::string, all_resources.size()> labels{
        std::string(words.warp) + "s", std::string(words.block) + " slots",
        std::string(words.registers),  "SGPRs",
        std::string(words.smem),       "barriers"};
    return labels[static_cast<size_t>(resource)];
}

std::vector<Resource> Occupancy::limiters() const {
    std::vector<Resource> found;
    std::ranges::copy_if(all_resources, std::back_inserter(found),
                         [&](Resource resource) { return use(resource).limit == blocks_per_sm; });
    return found;
}

Occupancy occupancy(const Architecture& arch, const BlockShape& shape) {
    const Unit unit = unit_of(arch, shape);
    const int threads = static_cast<int>(std::clamp<std::int64_t>(shape.threads.count(), 1, absurd_threads));
    const int warps = ceil_div(threads, unit.warp_size);

    Occupancy result{.warps_per_block = warps, .max_warps = arch.max_warps / unit.divisor};
    const auto set = [&](Resource resource, const ResourceUse& use) {
        result.uses[static_cast<size_t>(resource)] = use;
    };

    set(Resource::warps, warp_use(arch, unit, threads, warps));
    set(Resource::blocks, block_slot_use(arch, unit, warps));
    set(Resource::barriers, barrier_use(arch, shape.barriers));
    set(Resource::registers, register_use(arch, unit, registers_per_thread(arch, shape), threads, warps));
    set(Resource::scalar_registers, scalar_register_use(arch, unit, shape.sgprs, warps));

    ResourceUse smem{.asked = std::clamp(shape.smem_bytes, 0, absurd_bytes)};
    smem.granted = round_up(smem.asked + arch.smem_reserved, arch.smem_unit);
    result.smem_config = configured_smem(arch, shape, smem.granted);
    smem.pool = result.smem_config / unit.divisor;
    if (smem.granted > 0) {
        smem.limit = smem.asked > arch.max_smem_per_block ? 0 : smem.pool / smem.granted;
    }
    set(Resource::shared_memory, smem);

    result.blocks_per_sm = INT_MAX;
    for (const ResourceUse& use : result.uses) {
        result.blocks_per_sm = std::min(result.blocks_per_sm, use.limit.value_or(INT_MAX));
    }
    return result;
}

} // namespace smscope
