#include "gpu/cuda/workloads/kernels/common.cuh"

/// The host copies the start of the input here.
__constant__ double constant_input[constant_doubles];

/// One thread's sum of squared differences. Its own element adds zero, so the test can be dropped.
template <bool SkipsSelf>
struct PairSum {
    const WorkloadArguments& args;
    const double* values = global<double>(args.input);
    unsigned self = thread_index();
    double own = values[min(self, args.size - 1)];
    double sum = 0;

    __device__ void add(unsigned j, double other) {
        if (!SkipsSelf || j != self) {
            sum += (own - other) * (own - other);
        }
    }

    __device__ void finish_from(unsigned first) {
        for (unsigned j = first; j < args.size; ++j) {
            add(j, values[j]);
        }
        if (self < args.size) {
            global<double>(args.output)[self] = sum;
        }
    }

    __device__ void plain() { finish_from(0); }

    __device__ void prefetched() {
        double next = values[0];
        for (unsigned j = 0; j + 1 < args.size; ++j) {
            const double current = next;
            next = values[j + 1];
            add(j, current);
        }
        finish_from(args.size - 1);
    }

    __device__ void tiled() {
        double* tile = shared<double>();
        for (unsigned first = 0; first < args.size; first += args.tile) {
            const unsigned count = min(args.tile, args.size - first);
#pragma unroll 1
            for (unsigned j = threadIdx.x; j < count; j += blockDim.x) {
                tile[j] = values[first + j];
            }
            __syncthreads();
            for (unsigned j = 0; j < count; ++j) {
                add(first + j, tile[j]);
            }
            __syncthreads();
        }
        finish_from(args.size);
    }

    __device__ void constant() {
        const unsigned count = min(args.size, static_cast<unsigned>(constant_doubles));
        for (unsigned j = 0; j < count; ++j) {
            add(j, constant_input[j]);
        }
        finish_from(count);
    }
};

#define ALL_PAIRS(way)                                                                                       \
    KERNEL(all_pairs_##way) {                                                                                \
        PairSum<true>{args}.way();                                                                           \
    }                                                                                                        \
    KERNEL(all_pairs_##way##_branchless) {                                                                   \
        PairSum<false>{args}.way();                                                                          \
    }

ALL_PAIRS(plain)
ALL_PAIRS(prefetched)
ALL_PAIRS(tiled)
ALL_PAIRS(constant)

KERNEL(all_pairs_setup) {
    fill_input<double>(args, max(args.size, static_cast<unsigned>(constant_doubles)));
}

KERNEL(all_pairs_check) {
    check_outputs<double>(args, args.size, [&](unsigned i) {
        int sum = 0;
        for (unsigned j = 0; j < args.size; ++j) {
            const int difference = small_value(i) - small_value(j);
            sum += difference * difference;
        }
        return sum;
    });
}
