#include "gpu/cuda/workloads/kernels/common.cuh"

/// Writes the least step that %globaltimer takes, in ns. For one thread.
extern "C" __global__ void timer_step(unsigned* least) {
    const auto now = [] {
        unsigned ns = 0;
        asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(ns));
        return ns;
    };
    unsigned step = ~0U;
    unsigned previous = now();
    for (int changes = 0; changes < 64;) {
        if (const unsigned reading = now(); reading != previous) {
            step = min(step, reading - previous);
            previous = reading;
            ++changes;
        }
    }
    *least = step;
}
