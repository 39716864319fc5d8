// The kernels on which a recorder is tested before it goes into anyone's program.

__device__ unsigned smscope_test_blocks_run;
__constant__ unsigned smscope_test_factors[4];

__device__ unsigned stirred(unsigned value) {
    value *= 2654435761U;
    return value ^ value >> 15;
}

/// Uses every dimension. Some lanes leave before a barrier while the others keep live values, and each exit
/// comes right behind a store.
extern "C" __global__ void smscope_test_mix(uint4* out, unsigned seed) {
    __shared__ unsigned shared[256];
    const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    const unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    uint4& mine = out[block * threads + thread];
    const uint4 before = mine;
    const unsigned value = stirred(before.x + seed + block * threads + thread);
    shared[thread] = value;
    if (thread % 3 == 1) {
        mine = {value, before.y + 1, before.w, before.z ^ value};
        return;
    }
    __syncthreads();
    if (thread == 0) {
        atomicAdd(&smscope_test_blocks_run, 1U);
    }
    unsigned sum = before.y;
    for (unsigned other = 0; other < threads; other += 3) {
        sum = stirred(sum + shared[other]);
    }
    mine = {sum, value, before.z + sum, before.w ^ seed};
}

/// Holds more values than it may have registers, so its stubs must borrow some. Each exit comes right behind
/// stores that still have to read theirs.
extern "C" __global__ void __maxnreg__(72) smscope_test_borrowing(unsigned* out) {
    constexpr int held = 80;
    unsigned* mine = out + (blockIdx.x * blockDim.x + threadIdx.x) * held;
    unsigned values[held];
    unsigned sum = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll
    for (int at = 0; at < held; ++at) {
        values[at] = stirred(static_cast<volatile unsigned*>(mine)[at] + sum);
        sum += values[at] + 1;
    }
    mine[0] = sum;
    if (threadIdx.x % 3 == 1) {
        return;
    }
#pragma unroll
    for (int at = 1; at < held; ++at) {
        mine[at] = values[at] ^ sum;
    }
}

extern "C" __global__ void smscope_test_constants(unsigned* out) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    out[index] = out[index] * smscope_test_factors[index % 4] + 1;
}

/// Keeps `Held` values through its loop. With many, a stub has to borrow registers.
template <int Held>
__device__ void make_turns(unsigned* out, unsigned most_turns) {
    unsigned* mine = out + (blockIdx.x * blockDim.x + threadIdx.x) * Held;
    unsigned values[Held];
#pragma unroll
    for (int at = 0; at < Held; ++at) {
        values[at] = mine[at] + at + threadIdx.x;
    }
    unsigned turn = 0;
#pragma unroll 1
    do {
#pragma unroll
        for (int at = 0; at < Held; ++at) {
            values[at] = stirred(values[at] + values[(at + 1) % Held] + turn);
        }
        *static_cast<volatile unsigned*>(mine) = values[0];
    } while (turn++ < blockIdx.x % most_turns);
#pragma unroll
    for (int at = 0; at < Held; ++at) {
        mine[at] += values[at];
    }
}

extern "C" __global__ void smscope_test_turns(unsigned* out, unsigned most_turns) {
    make_turns<4>(out, most_turns);
}

/// The bounds hold it to 64 registers, all of which it then uses.
extern "C" __global__ void __launch_bounds__(1024)
    smscope_test_turns_crowded(unsigned* out, unsigned most_turns) {
    make_turns<48>(out, most_turns);
}

/// Blocks last from 10 to 40 µs or so, and any of their warps may be the last.
extern "C" __global__ void smscope_test_uneven() {
    const long long cycles = 20'000 + stirred(blockIdx.x * 32 + threadIdx.x / 32 + 1) % 60'000;
    for (const long long start = clock64(); clock64() - start < cycles;) {
        __nanosleep(200);
    }
}

extern "C" __global__ void smscope_test_timer_step(long long* step_ns) {
    long long readings[3];
    for (int at = 0; at < 3; ++at) {
        do {
            asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(readings[at]));
        } while (at > 0 && readings[at] == readings[at - 1]);
    }
    *step_ns = readings[2] - readings[1];
}

extern "C" __global__ void smscope_test_add_one(const float* in, float* out) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    out[index] = in[index] + 1;
}
