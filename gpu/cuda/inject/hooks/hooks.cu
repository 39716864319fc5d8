// The code that the Sanitizer API patches into a program's kernels. Every thread calls both hooks.

#include "gpu/cuda/inject/exchange/hook_records.h"

#include <sanitizer_patching.h>

using namespace smscope::hooks;
using Word = unsigned long long;

#define READ_REGISTER(name, type, ptx_type, constraint)                                                      \
    static __device__ __forceinline__ type read_##name() {                                                   \
        type value;                                                                                          \
        asm volatile("mov." ptx_type " %0, %%" #name ";" : constraint(value));                               \
        return value;                                                                                        \
    }
READ_REGISTER(globaltimer, Word, "u64", "=l")
READ_REGISTER(clock64, Word, "u64", "=l")
READ_REGISTER(gridid, Word, "u64", "=l")
READ_REGISTER(smid, unsigned, "u32", "=r")
READ_REGISTER(warpid, unsigned, "u32", "=r")
READ_REGISTER(lanemask_lt, unsigned, "u32", "=r")

static __device__ __forceinline__ Target target_of(Word argument) {
    return static_cast<Target>(argument & 3);
}

static __device__ __forceinline__ unsigned size_in(Word argument) {
    return 1U << (argument >> size_shift & 63);
}

/// This launch's own argument, or one whose target is a table if it is not to be recorded.
static __device__ __forceinline__ Word own_argument(Word argument) {
    const Word grid_id = read_gridid();
    if (target_of(argument) != Target::table) {
        return (argument ^ (grid_id << grid_id_shift)) >> grid_id_shift == 0 ? argument : 0;
    }
    if ((argument & through_cell) != 0) {
        argument = reinterpret_cast<const Word*>(argument & address_mask)[argument >> grid_id_shift];
    }
    const unsigned last = size_in(argument) - 1;
    if (last == 0) {
        return 0;
    }
    const auto* table = reinterpret_cast<const NodeEntry*>(argument & address_mask);
    for (auto at = static_cast<unsigned>(grid_id);; ++at) {
        const NodeEntry entry = table[at & last];
        if (entry.key == 0 || entry.key == grid_id + 1) {
            return entry.argument;
        }
    }
}

static __device__ __forceinline__ Word block_index() {
    return blockIdx.x + Word{gridDim.x} * (blockIdx.y + gridDim.y * blockIdx.z);
}

extern "C" __device__ __noinline__ SanitizerPatchResult smscope_block_enter(void* data, uint64_t) {
    if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
        const Word start =
            read_globaltimer() << timer_shift | read_smid() << slot_bits | read_warpid() % (1U << slot_bits);
        const Word clock = read_clock64();
        const Word argument = own_argument(reinterpret_cast<Word>(data));
        const Target target = target_of(argument);
        const Word index = block_index();
        if (target > Target::first_block || (target == Target::first_block && index == 0)) {
            Word* record = reinterpret_cast<Word*>(argument & address_mask) + index * size_in(argument);
            if (size_in(argument) == 1) {
                *record = start;
            } else {
                *reinterpret_cast<ulonglong2*>(record) = {start, clock};
            }
        }
    }
    return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult smscope_block_exit(void* data, uint64_t) {
    if ((__activemask() & read_lanemask_lt()) == 0) {
        const Word timer = read_globaltimer();
        const Word clock = read_clock64();
        const Word argument = own_argument(reinterpret_cast<Word>(data));
        if (target_of(argument) == Target::starts_and_ends) {
            auto* record = reinterpret_cast<BlockRecord*>(argument & address_mask) + block_index();
            atomicMax(&record->end_timer, timer);
            atomicMax(&record->end_clock, clock);
        }
    }
    return SANITIZER_PATCH_SUCCESS;
}
