#pragma once

#define SMSCOPE_PHASES_ONLY
#include "data.cuh"
#include "gpu/include/smscope/probe.cuh"

/// Each warp has one "outer", one "done" and, for each of three rounds, one "round" and one "across".
TWO_KERNELS(phases) {
    SMSCOPE_RANGE("outer");
    unsigned value = in[thread_in_grid()];
#pragma unroll 1
    for (unsigned round = 0; round < 3; ++round) {
        SMSCOPE_BEGIN("across, with a long name", round);
        {
            SMSCOPE_RANGE("round", round);
            value = value * 3 + in[(value + round) % n];
        }
        if (round > 0) {
            SMSCOPE_END("across, with a long name", round - 1);
        }
    }
    SMSCOPE_END("across, with a long name");
    SMSCOPE_MARK("done");
    out[thread_in_grid()] = value;
}

KERNEL phases_and_constants(ARGUMENTS) {
    SMSCOPE_RANGE("scale");
    out[thread_in_grid()] = in[thread_in_grid()] * factor;
}
