// The first work-item of a group waits until the group's time is up, by the same hash as spin_duration_ns().
// The others wait at a barrier, since warps that poll starve younger ones.

#ifdef SMSCOPE_UNIT_MASK

SMSCOPE_INLINE ulong start_of_wait(void) {
    return smscope_clock();
}

SMSCOPE_INLINE void doze(long ticks) {
#if SMSCOPE_NVIDIA >= 70
    if (ticks > 1200) {
        const uint ns = (uint)min(ticks / 4, 100000L);
        asm volatile("nanosleep.u32 %0;" ::"r"(ns));
    }
#elif defined(SMSCOPE_GFX)
    __builtin_amdgcn_s_sleep(1);
#endif
}

SMSCOPE_INLINE void wait_ticks(ulong start, ulong ticks) {
    // A clock that stands still must not hang the device.
    for (ulong polls = 4 * ticks; polls > 0; --polls) {
        const long left = (long)(start + ticks - smscope_clock());
        if (left <= 0) {
            break;
        }
        doze(left);
    }
}

#else

// With no clock to read, a tick is one turn of a loop.

SMSCOPE_INLINE ulong start_of_wait(void) {
    return 0;
}

SMSCOPE_INLINE void wait_ticks(ulong start, ulong ticks) {
    for (volatile ulong left = ticks; left > 0; left = left - 1) {
    }
}

#endif

SMSCOPE_INLINE void hold_registers(__global volatile uint* memory) {
#if defined(SMSCOPE_NVIDIA)
    // These are all live at once, so the kernel takes as many registers as its cap allows.
    uint held[REGISTERS];
#pragma unroll
    for (int i = 0; i < REGISTERS; ++i) {
        held[i] = memory[i];
    }
#pragma unroll
    for (int i = 0; i < REGISTERS; ++i) {
        memory[i] = held[i];
    }
#elif defined(SMSCOPE_GFX)
    __asm__ volatile("" ::: LAST_VGPR);
#endif
}

// `never` is 0, which the compiler cannot know.
__kernel void spin(ulong base_ticks, ulong jitter_ticks, uint early_exit, uint never, __global volatile uint* memory) {
    if (never) {
        hold_registers(memory);
    } else if (smscope_item() == 0) {
        const ulong start = start_of_wait();
        const uint hash = smscope_group() * 2654435761U;
        wait_ticks(start, base_ticks + (jitter_ticks * (hash >> 16) >> 16));
    }
    if (!early_exit) {
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
