#include "core/device/catalogue.h"
#include "core/occupancy/occupancy.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>

#include <random>

namespace smscope {
namespace {

/// What the driver reports of an architecture. Written apart from the catalogue, so that it checks that too.
struct ReportedLimits {
    int capability;
    int threads_per_sm;
    int kib_per_sm;
    int kib_per_block;
    int registers_per_block = 65536;
    int registers_per_sm = 65536;
};

constexpr ReportedLimits reported_limits[] = {{30, 2048, 48, 48},        {32, 2048, 48, 48, 32768},
                                              {35, 2048, 48, 48},        {37, 2048, 112, 48, 65536, 131072},
                                              {50, 2048, 64, 48},        {52, 2048, 96, 48},
                                              {53, 2048, 64, 48, 32768}, {60, 2048, 64, 48},
                                              {61, 2048, 96, 48},        {62, 2048, 64, 48, 32768},
                                              {70, 2048, 96, 96},        {72, 2048, 96, 96},
                                              {75, 1024, 64, 64},        {80, 2048, 164, 163},
                                              {86, 1536, 100, 99},       {87, 1536, 164, 163},
                                              {88, 1536, 100, 99},       {89, 1536, 100, 99},
                                              {90, 2048, 228, 227},      {100, 2048, 228, 227},
                                              {101, 1536, 228, 227},     {103, 2048, 228, 227},
                                              {107, 1024, 228, 227},     {110, 1536, 228, 227},
                                              {120, 1536, 100, 99},      {121, 1536, 100, 99}};

/// Empty when this toolkit's header does not know the architecture.
std::optional<cudaOccResult> ask_the_oracle(const ReportedLimits& limits, const BlockShape& shape) {
    cudaOccDeviceProp device;
    device.computeMajor = limits.capability / 10;
    device.computeMinor = limits.capability % 10;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = limits.threads_per_sm;
    device.regsPerBlock = limits.registers_per_block;
    device.regsPerMultiprocessor = limits.registers_per_sm;
    device.warpSize = 32;
    device.numSms = 1;
    device.sharedMemPerBlock = size_t{48} * 1024;
    device.sharedMemPerMultiprocessor = static_cast<size_t>(limits.kib_per_sm) * 1024;
    device.sharedMemPerBlockOptin = static_cast<size_t>(limits.kib_per_block) * 1024;
    device.reservedSharedMemPerBlock = limits.capability >= 80 ? 1024 : 0;
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = INT_MAX;
    kernel.numRegs = shape.regs;
    kernel.numBlockBarriers = shape.barriers;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = static_cast<size_t>(shape.smem_bytes);
    cudaOccDeviceState state;
    state.carveoutConfig = shape.carveout.value_or(SHAREDMEM_CARVEOUT_DEFAULT);
    cudaOccResult result{};
    const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state,
                                                                       static_cast<int>(shape.threads.x),
                                                                       kernel.maxDynamicSharedSizeBytes);
    EXPECT_TRUE(error == CUDA_OCC_SUCCESS || error == CUDA_OCC_ERROR_UNKNOWN_DEVICE);
    return error == CUDA_OCC_SUCCESS ? std::optional(result) : std::nullopt;
}

BlockShape random_legal_shape(std::mt19937& random, const ReportedLimits& limits) {
    const auto up_to = [&](int most) { return static_cast<int>(random() % static_cast<unsigned>(most + 1)); };
    // Small values are drawn more often, or one resource would nearly always hide the others.
    const auto mostly_small = [&](int most) { return up_to(most >> up_to(4)); };
    BlockShape shape{.threads = {static_cast<std::uint32_t>(1 + mostly_small(1023))},
                     .regs = 1 + mostly_small(limits.capability == 30 ? 62 : 254),
                     .smem_bytes = up_to(3) == 0 ? 0 : mostly_small(limits.kib_per_block * 1024),
                     .barriers = mostly_small(16)};
    if (limits.capability >= 70 && up_to(1) == 0) {
        shape.carveout = up_to(100);
    }
    return shape;
}

TEST(OccupancyOracle, EqualsNvidiasHeaderOnEveryArchitectureItKnows) {
    std::mt19937 random(2024);
    int launches = 0;
    int known = 0;
    // A header from before sm_107 takes both it and sm_103 for an sm_100.
    const auto newest = ask_the_oracle({107, 1024, 228, 227}, {});
    const bool knows_sm_107 = newest && newest->blockLimitBlocks == 16;
    for (const ReportedLimits& limits : reported_limits) {
        const bool is_too_new = !knows_sm_107 && (limits.capability == 103 || limits.capability == 107);
        if (is_too_new || !ask_the_oracle(limits, {})) {
            continue;
        }
        ++known;
        const Architecture arch = find_device(fmt::format("sm_{}", limits.capability)).arch;
        for (int fitting = 0; fitting < 6000;) {
            const BlockShape shape = random_legal_shape(random, limits);
            const cudaOccResult theirs = ask_the_oracle(limits, shape).value();
            const Occupancy ours = occupancy(arch, shape);
            const auto limit = [&](Resource resource) { return ours.use(resource).limit.value_or(INT_MAX); };
            ASSERT_EQ(
                std::vector({ours.blocks_per_sm, limit(Resource::warps), limit(Resource::registers),
                             limit(Resource::shared_memory), limit(Resource::blocks)}),
                std::vector({theirs.activeBlocksPerMultiprocessor, theirs.blockLimitWarps,
                             theirs.blockLimitRegs, theirs.blockLimitSharedMem, theirs.blockLimitBlocks}))
                << fmt::format("--device {} --block {} --regs {} --smem {} --barriers {} --carveout {}",
                               arch.name, shape.threads.x, shape.regs, shape.smem_bytes, shape.barriers,
                               shape.carveout.value_or(-1));
            fitting += ours.blocks_per_sm > 0 ? 1 : 0;
            launches += ours.blocks_per_sm > 0 ? 1 : 0;
        }
    }
    fmt::print("{} legal launches agree, on {} architectures\n", launches, known);
    EXPECT_GE(launches, 100'000);
}

} // namespace
} // namespace smscope

#else

TEST(OccupancyOracle, EqualsNvidiasHeaderOnEveryArchitectureItKnows) {
    GTEST_SKIP() << "cuda_occupancy.h comes with the CUDA Toolkit, and none was found.";
}

#endif
