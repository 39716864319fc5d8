// A persistent, warp-specialised matrix product. A block's first warps are producers, which bring slices of A
// and B into a ring of stages in shared memory. The rest are consumers, which multiply them. Each stage has
// two named barriers: on one the consumers wait until it is full, and on the other the producers until it is
// empty. The data, and the check of the result, are gemm's.
//
// This is a module of its own, since the other workloads leave no constant memory for the log of phases.

#define SMSCOPE_PHASES_ONLY
#include "gpu/cuda/workloads/kernels/common.cuh"
#include "gpu/include/smscope/probe.cuh"

/// A thread's place in the ring. All threads of a block pass the same slices, in the same order.
template <int Tile>
class Ring {
public:
    static constexpr int a_stride = Tile + stage_padding;

    __device__ Ring(unsigned stages, unsigned slices) : stages_(stages), slices_(slices) {}

    /// The stage's slice of A, column after column, and that of B, row after row.
    __device__ float* a() const { return shared<float>() + stage_ * gemm_depth * (a_stride + Tile); }
    __device__ float* b() const { return a() + gemm_depth * a_stride; }

    __device__ void wait_until_full() const { wait(full_barrier()); }
    __device__ void wait_until_empty() const {
        if (slice_ >= stages_) {
            wait(empty_barrier());
        }
    }

    __device__ void leave_full() {
        arrive(full_barrier());
        advance();
    }
    __device__ void leave_empty() {
        // No producer waits for a stage that will not be filled again.
        if (slice_ + stages_ < slices_) {
            arrive(empty_barrier());
        }
        advance();
    }

private:
    static constexpr int threads = producer_threads + consumer_threads;

    __device__ unsigned full_barrier() const { return 1 + 2 * stage_; }
    __device__ unsigned empty_barrier() const { return 2 + 2 * stage_; }

    __device__ static void wait(unsigned barrier) {
        __syncwarp();
        asm volatile("bar.sync %0, %1;" ::"r"(barrier), "n"(threads) : "memory");
    }
    __device__ static void arrive(unsigned barrier) {
        __threadfence_block();
        __syncwarp();
        asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "n"(threads) : "memory");
    }

    __device__ void advance() {
        ++slice_;
        stage_ = stage_ + 1 == stages_ ? 0 : stage_ + 1;
    }

    unsigned stages_;
    unsigned slices_; ///< Of all the block's tiles.
    unsigned slice_ = 0;
    unsigned stage_ = 0;
};

/// `top` and `left` are the tile's first row and column.
template <int Tile>
__device__ void load_tile(const WorkloadArguments& args, Ring<Tile>& ring, unsigned top, unsigned left) {
    constexpr int each = Tile * gemm_depth / producer_threads;
    const unsigned n = args.size;
    const float* a = global<float>(args.input);
    const float* b = a + n * n;
#pragma unroll 1
    for (unsigned first = 0; first < n; first += gemm_depth) {
        float from_a[each];
        float from_b[each];
#pragma unroll
        for (int i = 0; i < each; ++i) {
            const unsigned at = i * producer_threads + threadIdx.x;
            const unsigned a_row = top + at / gemm_depth;
            const unsigned a_column = first + at % gemm_depth;
            const unsigned b_row = first + at / Tile;
            const unsigned b_column = left + at % Tile;
            from_a[i] = a_row < n && a_column < n ? a[a_row * n + a_column] : 0;
            from_b[i] = b_row < n && b_column < n ? b[b_row * n + b_column] : 0;
        }
        ring.wait_until_empty();
#pragma unroll
        for (int i = 0; i < each; ++i) {
            const unsigned at = i * producer_threads + threadIdx.x;
            ring.a()[at % gemm_depth * ring.a_stride + at / gemm_depth] = from_a[i];
            ring.b()[at] = from_b[i];
        }
        ring.leave_full();
    }
}

/// The consumers form a square of this side. Each sums neighbouring rows, and columns that lie a side apart.
constexpr int consumers_across = 16;
static_assert(consumers_across * consumers_across == consumer_threads);

template <int Tile>
struct Consumer {
    static constexpr int each = Tile / consumers_across;

    __device__ void add_slice(const Ring<Tile>& ring) {
#pragma unroll 4
        for (int k = 0; k < gemm_depth; ++k) {
            const float* a = ring.a() + k * ring.a_stride + first_row;
            const float* b = ring.b() + k * Tile + first_column;
#pragma unroll
            for (int row = 0; row < each; ++row) {
#pragma unroll
                for (int column = 0; column < each; ++column) {
                    sums[row][column] += a[row] * b[column * consumers_across];
                }
            }
        }
    }

    __device__ void store(const WorkloadArguments& args, unsigned top, unsigned left) const {
#pragma unroll
        for (int row = 0; row < each; ++row) {
#pragma unroll
            for (int column = 0; column < each; ++column) {
                const unsigned y = top + first_row + row;
                const unsigned x = left + first_column + column * consumers_across;
                if (y < args.size && x < args.size) {
                    global<float>(args.output)[y * args.size + x] = sums[row][column];
                }
            }
        }
    }

    unsigned first_row = (threadIdx.x - producer_threads) / consumers_across * each;
    unsigned first_column = threadIdx.x % consumers_across;
    float sums[each][each] = {};
};

template <int Tile>
__device__ void multiply_tiles(const WorkloadArguments& args, unsigned stages) {
    const unsigned across = (args.size + Tile - 1) / Tile;
    const unsigned tiles = across * across;
    const unsigned slices = (args.size + gemm_depth - 1) / gemm_depth;
    if (blockIdx.x >= tiles) {
        return;
    }
    Ring<Tile> ring(stages, slices * ((tiles - 1 - blockIdx.x) / gridDim.x + 1));

    if (threadIdx.x < producer_threads) {
#pragma unroll 1
        for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
            SMSCOPE_RANGE("load", tile);
            load_tile(args, ring, tile / across * Tile, tile % across * Tile);
        }
        return;
    }
#pragma unroll 1
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        Consumer<Tile> consumer;
        {
            SMSCOPE_RANGE("wait for producers", tile);
            ring.wait_until_full();
        }
        {
            SMSCOPE_RANGE("multiply", tile);
#pragma unroll 1
            for (unsigned slice = 0; slice < slices; ++slice) {
                if (slice > 0) {
                    ring.wait_until_full();
                }
                consumer.add_slice(ring);
                ring.leave_empty();
            }
        }
        SMSCOPE_RANGE("store", tile);
        consumer.store(args, tile / across * Tile, tile % across * Tile);
    }
}

#define PIPELINED_GEMM(tile)                                                                                 \
    extern "C" __global__ void pipelined_gemm_##tile(const WorkloadArguments args, unsigned stages) {        \
        multiply_tiles<tile>(args, stages);                                                                  \
    }

PIPELINED_GEMM(32)
PIPELINED_GEMM(64)
PIPELINED_GEMM(96)
PIPELINED_GEMM(128)
