// The OpenCL versions of the kernels in gpu/cuda/workloads/kernels, which solve the same problems. As there,
// NAME_setup fills the input once, and NAME_check counts the wrong outputs in the first counter. The host
// defines the constants, and WORKLOAD_NAME for the one workload that is compiled.

// A kernel that needs local memory takes that as one more parameter.
#define PARAMETERS(Input, Output)                                                                           \
    __global Input *restrict input, __global Output *restrict output, __global volatile uint *scratch,      \
        __global volatile uint *counters, uint size, uint units, uint slots_per_unit

// For setup and check kernels, whose range is fixed.
#define FOR_EACH(i, count) for (uint i = get_global_id(0); i < (count); i += get_global_size(0))

#define EXPECT(actual, expected)                                                                            \
    if ((actual) != (expected)) {                                                                           \
        atomic_inc(counters);                                                                               \
    }

// Inputs are small whole numbers, so that sums are exact in any order and checks need no tolerance.
SMSCOPE_INLINE int small_value(uint seed) {
    seed *= 2654435761U;
    return (int)((seed ^ seed >> 15) * 2246822519U >> 29) + 1;
}

#if defined(WORKLOAD_vector_add)

__kernel void vector_add_setup(PARAMETERS(float, float)) {
    FOR_EACH(i, 2 * size) {
        input[i] = small_value(i);
    }
}

__kernel void vector_add(PARAMETERS(const float, float)) {
    const uint i = get_global_id(0);
    if (i < size) {
        output[i] = input[i] + input[size + i];
    }
}

__kernel void vector_add_check(PARAMETERS(float, float)) {
    FOR_EACH(i, size) {
        EXPECT(output[i], small_value(i) + small_value(size + i))
    }
}

#elif defined(WORKLOAD_gemm)

// The input holds A, then B, then the table of answers.

SMSCOPE_INLINE int gemm_a(uint row, uint k) {
    return small_value(k * 256 + row % GEMM_ROW_PERIOD);
}

SMSCOPE_INLINE int gemm_b(uint k, uint column) {
    return small_value(k * 256 + 128 + column % GEMM_COLUMN_PERIOD);
}

__kernel void gemm_setup(PARAMETERS(float, float)) {
    FOR_EACH(i, size * size) {
        input[i] = gemm_a(i / size, i % size);
        input[size * size + i] = gemm_b(i / size, i % size);
    }
    FOR_EACH(i, GEMM_ROW_PERIOD * GEMM_COLUMN_PERIOD) {
        int sum = 0;
        for (uint k = 0; k < size; ++k) {
            sum += gemm_a(i / GEMM_COLUMN_PERIOD, k) * gemm_b(k, i % GEMM_COLUMN_PERIOD);
        }
        input[2 * size * size + i] = sum;
    }
}

__kernel void gemm(PARAMETERS(const float, float), __local float* tiles) {
    const uint row = get_global_id(1);
    const uint column = get_global_id(0);
    const uint width = get_local_size(0);
    const uint height = get_local_size(1);
    __local float* a_row = tiles + get_local_id(1) * GEMM_DEPTH;
    __local float* b_column = tiles + height * GEMM_DEPTH + get_local_id(0);
    float sum = 0;
    for (uint first = 0; first < size; first += GEMM_DEPTH) {
#pragma unroll 1
        for (uint k = get_local_id(0); k < GEMM_DEPTH; k += width) {
            a_row[k] = row < size && first + k < size ? input[row * size + first + k] : 0;
        }
#pragma unroll 1
        for (uint k = get_local_id(1); k < GEMM_DEPTH; k += height) {
            b_column[k * width] = column < size && first + k < size ? input[(size + first + k) * size + column] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
        for (uint k = 0; k < GEMM_DEPTH; ++k) {
            sum += a_row[k] * b_column[k * width];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < size && column < size) {
        output[row * size + column] = sum;
    }
}

__kernel void gemm_check(PARAMETERS(float, float)) {
    __global const float* answers = input + 2 * size * size;
    FOR_EACH(i, size * size) {
        EXPECT(output[i], answers[i / size % GEMM_ROW_PERIOD * GEMM_COLUMN_PERIOD + i % size % GEMM_COLUMN_PERIOD])
    }
}

#elif defined(WORKLOAD_gather)

__kernel void gather_setup(PARAMETERS(float, float)) {
    FOR_EACH(i, size * GATHER_COLUMNS) {
        input[i] = small_value(i);
    }
}

__kernel void gather_direct(PARAMETERS(const float, float)) {
    const uint row = get_global_id(0);
    if (row < size) {
        float sum = 0;
        for (uint column = 0; column < GATHER_COLUMNS; ++column) {
            sum += input[row * GATHER_COLUMNS + column];
        }
        output[row] = sum;
    }
}

__kernel void gather_staged(PARAMETERS(const float, float), __local float* rows) {
    const uint item = get_local_id(0);
    const uint items = get_local_size(0);
    const uint first = get_group_id(0) * items * GATHER_COLUMNS;
#pragma unroll 10
    for (uint turn = 0; turn < GATHER_COLUMNS; ++turn) {
        const uint i = turn * items + item;
        rows[i] = first + i < size * GATHER_COLUMNS ? input[first + i] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Each lane starts at another column, so that a warp's reads fall in different banks.
    float sum = 0;
#pragma unroll 10
    for (uint turn = 0; turn < GATHER_COLUMNS; ++turn) {
        const uint column = turn + item % 32;
        sum += rows[item * GATHER_COLUMNS + (column < GATHER_COLUMNS ? column : column - GATHER_COLUMNS)];
    }
    if (get_global_id(0) < size) {
        output[get_global_id(0)] = sum;
    }
}

__kernel void gather_check(PARAMETERS(float, float)) {
    FOR_EACH(row, size) {
        int sum = 0;
        for (uint column = 0; column < GATHER_COLUMNS; ++column) {
            sum += small_value(row * GATHER_COLUMNS + column);
        }
        EXPECT(output[row], sum)
    }
}

#elif defined(WORKLOAD_scratch)

// The hardware's ids have gaps, so the input lists them in order, and a unit's number is its place there.
SMSCOPE_INLINE uint own_unit(__global const uint* ids, uint units) {
    const uint id = smscope_unit() & SMSCOPE_UNIT_MASK;
    if (id < units && ids[id] == id) {
        return id;
    }
    uint place = 0;
    while (place + 1 < units && ids[place] != id) {
        ++place;
    }
    return place;
}

// Writes this work-item's words and sums them again, which goes wrong if another group shares the slot.
SMSCOPE_INLINE void work_in_slot(__global uint* output, __global volatile uint* scratch, uint size, uint slot) {
    const uint i = get_global_id(0);
    const uint items = get_local_size(0);
    __global volatile uint* words = scratch + slot * items * SCRATCH_WORDS + get_local_id(0);
    if (i < size) {
#pragma unroll 4
        for (uint word = 0; word < SCRATCH_WORDS; ++word) {
            words[word * items] = i + word;
        }
        uint sum = 0;
#pragma unroll 4
        for (uint word = 0; word < SCRATCH_WORDS; ++word) {
            sum += words[word * items];
        }
        output[i] = sum;
    }
}

__kernel void scratch_per_sm(PARAMETERS(const uint, uint)) {
    work_in_slot(output, scratch, size, own_unit(input, units));
}

// A group waits if every slot of its unit is taken.
__kernel void scratch_claimed(PARAMETERS(const uint, uint), __local uint* slot) {
    __global volatile uint* taken = counters + 1;
    if (get_local_id(0) == 0) {
        const uint first = own_unit(input, units) * slots_per_unit;
        uint turn = 0;
        while (atomic_xchg(&taken[first + turn], 1U) != 0) {
            turn = (turn + 1) % slots_per_unit;
        }
        *slot = first + turn;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    work_in_slot(output, scratch, size, *slot);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        atomic_xchg(&taken[*slot], 0U);
    }
}

__kernel void scratch_check(PARAMETERS(uint, uint)) {
    FOR_EACH(i, size) {
        EXPECT(output[i], i * SCRATCH_WORDS + SCRATCH_WORDS * (SCRATCH_WORDS - 1) / 2)
    }
}

#endif
