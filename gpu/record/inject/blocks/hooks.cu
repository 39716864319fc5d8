// The code that the Sanitizer API patches into a program's kernels. Every thread calls both hooks.

#include "gpu/record/spool/hook_records.h"

#include <sanitizer_patching.h>

using namespace smscope::spool;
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

/// This launch's own argument, or one whose target is a table if it is not to be recorded.
static __device__ __forceinline__ Word own_argument(Word argument) {
    const Word grid_id = read_gridid();
    if (target_of(argument) != Target::table) {
        return (argument ^ (grid_id << grid_id_shift)) >> grid_id_shift == 0 ? argument : 0;
    }
    const unsigned last = (1U << (argument >> 2 & 63)) - 1;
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
        const BlockStart start{read_globaltimer() << (64 - timer_bits) | (read_warpid() & 0xff),
                               read_clock64() << (64 - clock_bits) | read_smid()};
        const Word argument = own_argument(reinterpret_cast<Word>(data));
        const Target target = target_of(argument);
        const Word index = block_index();
        if (target > Target::first_block || (target == Target::first_block && index == 0)) {
            auto* starts = reinterpret_cast<BlockStart*>(argument & address_mask);
            starts[target == Target::starts_and_ends ? 2 * index : index] = start;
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
            auto* record = reinterpret_cast<BlockStartAndEnd*>(argument & address_mask) + block_index();
            atomicMax(&record->end_timer, timer);
            atomicMax(&record->end_clock, clock);
        }
    }
    return SANITIZER_PATCH_SUCCESS;
}
