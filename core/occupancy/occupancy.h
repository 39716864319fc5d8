#pragma once

#include "core/base/dim3.h"
#include "core/device/device.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace smscope {

/// What one block asks of an SM.
struct BlockShape {
    Dim3 threads{256};
    int regs = 0;       ///< Per thread (VGPRs on AMD); 0 when unknown, which sets no limit.
    int smem_bytes = 0; ///< Static plus dynamic.
    int barriers = 0;
    std::optional<int> carveout;    ///< The preference, in percent.
    std::optional<int> smem_config; ///< Bytes the SM is really configured with; overrides `carveout`.
    int sgprs = 0;
    int agprs = 0;
    std::optional<int> wave; ///< 32 or 64; the architecture's own when empty.
    bool cu_mode = false;

    bool operator==(const BlockShape&) const = default;
};

inline constexpr int max_agprs = 256;
inline constexpr int max_barriers_per_block = 16;

enum class Resource { warps, blocks, registers, scalar_registers, shared_memory, barriers };
inline constexpr std::array all_resources{Resource::warps,         Resource::blocks,
                                          Resource::registers,     Resource::scalar_registers,
                                          Resource::shared_memory, Resource::barriers};

/// The JSON key: "shared_memory".
std::string_view key_of(Resource resource);
/// For people, in the vendor's words: "shared memory", "LDS", "block slots".
std::string label_of(Resource resource, const Architecture& arch);

/// One resource's account for one block. Units: threads for warps, registers, bytes, barriers.
struct ResourceUse {
    std::optional<int> limit; ///< Blocks per SM by this resource alone; empty for no limit.
    int asked = 0;
    int granted = 0; ///< After rounding and reserves; the difference is waste.
    int pool = 0;    ///< What the SM has.
};

struct Occupancy {
    int blocks_per_sm = 0;
    int warps_per_block = 0;
    int max_warps = 0;
    int smem_config = 0; ///< The configuration the answer assumes.
    std::array<ResourceUse, all_resources.size()> uses{};

    [[nodiscard]] const ResourceUse& use(Resource resource) const {
        return uses[static_cast<size_t>(resource)];
    }
    [[nodiscard]] int warps_per_sm() const { return blocks_per_sm * warps_per_block; }
    [[nodiscard]] double fraction() const { return max_warps > 0 ? double(warps_per_sm()) / max_warps : 0; }
    [[nodiscard]] std::vector<Resource> limiters() const;
};

/// Needs `arch.known()`. With only a carveout preference this is the driver's answer; see
/// predicted_occupancy() for what the hardware does.
Occupancy occupancy(const Architecture& arch, const BlockShape& shape);

} // namespace smscope
