#pragma once

__device__ __noinline__ void leave_unless(bool stays) {
    if (!stays) {
        asm volatile("exit;");
    }
}

__device__ __noinline__ float polish(float value) {
    for (int step = 0; step < 64; ++step) {
        value = 0.5F * value * value - 0.25F;
    }
    return value;
}
