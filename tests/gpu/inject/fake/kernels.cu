// Compiled several times with different values of MARK, which the fake driver finds in the machine code, and
// by which it tells which module's kernel, or whose twin, it has been asked to run.

#define SMSCOPE_PHASES_ONLY
#include "gpu/include/smscope/probe.cuh"

__constant__ unsigned factor;

extern "C" __global__ void same_name(unsigned* out, unsigned argument) {
    *out = argument ^ MARK;
}

extern "C" __global__ void scaled(unsigned* out, unsigned argument) {
    *out = argument * factor ^ MARK;
}

extern "C" __global__ void looping(volatile unsigned* out, unsigned argument) {
#pragma unroll 1
    for (unsigned turn = 0; turn < argument; ++turn) { // The tests look for this line.
        out[turn] = turn ^ MARK;
    }
}

extern "C" __global__ void waiting(unsigned* out, unsigned argument) {
    asm volatile("griddepcontrol.wait;" ::: "memory");
    *out = argument ^ MARK;
}

extern "C" __global__ void phased(unsigned* out, unsigned argument) {
    SMSCOPE_RANGE("work", blockIdx.x);
    *out = argument ^ MARK;
}
