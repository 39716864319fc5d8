// Each work-item sums its own row of a matrix, so neighbours read strided columns.
// With STAGED 1, the work-group first copies its rows into local memory, in whole lines.

#define COLUMNS 40

__kernel void gather(__global const float* matrix, __global float* sums, uint n, __local float* rows) {
    const uint row = get_global_id(0);
#if STAGED
    const uint items = get_local_size(0);
    const uint first = get_group_id(0) * items * COLUMNS;
    for (uint i = get_local_id(0); i < items * COLUMNS && first + i < n * COLUMNS; i += items) {
        rows[i] = matrix[first + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (row >= n) {
        return;
    }
    float sum = 0;
    for (uint column = 0; column < COLUMNS; ++column) {
#if STAGED
        // Each work-item starts at another column, so that neighbours read different banks.
        sum += rows[get_local_id(0) * COLUMNS + (column + get_local_id(0)) % COLUMNS];
#else
        sum += matrix[row * COLUMNS + column];
#endif
    }
    sums[row] = sum;
}
