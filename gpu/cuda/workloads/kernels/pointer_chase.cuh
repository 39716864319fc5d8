#include "gpu/cuda/workloads/kernels/common.cuh"

// A warp's 32 chains stay side by side, so each step is one request and costs latency, not bandwidth.

constexpr int chase_steps = 64;

__device__ inline unsigned next_link(unsigned link) {
    return (link / 32 * 1664525U + 1013904223U) % chase_rows * 32 + link % 32;
}

KERNEL(pointer_chase_setup) {
    for_each_index(chase_rows * 32, [&](unsigned i) { global<unsigned>(args.input)[i] = next_link(i); });
}

KERNEL(pointer_chase) {
    if (const unsigned i = thread_index(); i < args.size) {
        unsigned link = i;
        for (int step = 0; step < chase_steps; ++step) {
            link = global<unsigned>(args.input)[link];
        }
        global<unsigned>(args.output)[i] = link;
    }
}

KERNEL(pointer_chase_check) {
    check_outputs<unsigned>(args, args.size, [](unsigned link) {
        for (int step = 0; step < chase_steps; ++step) {
            link = next_link(link);
        }
        return link;
    });
}
