#include "gpu/cuda/launch/job.h"

#include "core/scenario/resolve_launch.h"

namespace smscope {

KernelCall call_of(const Launch& resolved, std::vector<std::string> args) {
    return {*resolved.grid,          resolved.block.threads, resolved.cluster, resolved.block.smem_bytes,
            resolved.block.carveout, std::move(args)};
}

ProbeStyle lean_probe(const Launch& resolved) {
    const auto rank = [](Dim3 shape) {
        if (shape.z > 1) {
            return 3;
        }
        return shape.y > 1 ? 2 : 1;
    };
    return {rank(*resolved.grid), rank(resolved.block.threads)};
}

Kernel& kernel_for(Gpu& gpu, const Launch& resolved, Probing probing, const std::string& module,
                   const std::string& entry, const PtxSource& ptx) {
    KernelBuild build{entry, resolved.block.regs > 0 ? std::max(resolved.block.regs, least_register_cap) : 0};
    Kernel& plain = gpu.kernel(module, build, ptx);
    if (probing == Probing::without_probe) {
        return plain;
    }
    const Architecture& arch = gpu.device.arch;
    const int never_limiting = arch.registers / (arch.max_warps * arch.warp_size);
    build.probe = lean_probe(resolved);
    // Holding the entry's readings until the exit is cheaper, but takes about this many registers.
    constexpr int registers_to_hold = 8;
    if (plain.attribute(CU_FUNC_ATTRIBUTE_NUM_REGS) + registers_to_hold <= never_limiting) {
        KernelBuild holding = build;
        holding.probe->holds_start = true;
        Kernel& cheapest = gpu.kernel(module, holding, ptx);
        if (cheapest.attribute(CU_FUNC_ATTRIBUTE_NUM_REGS) <= never_limiting &&
            cheapest.attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES) <=
                plain.attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)) {
            return cheapest;
        }
    }
    return gpu.kernel(module, build, ptx);
}

} // namespace smscope
