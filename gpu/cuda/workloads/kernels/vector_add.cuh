#include "gpu/cuda/workloads/kernels/common.cuh"

KERNEL(vector_add_setup) {
    fill_input<float>(args, 2 * args.size);
}

KERNEL(vector_add) {
    const float* a = global<float>(args.input);
    if (const unsigned i = thread_index(); i < args.size) {
        global<float>(args.output)[i] = a[i] + a[args.size + i];
    }
}

KERNEL(vector_add_check) {
    check_outputs<float>(args, args.size,
                         [&](unsigned i) { return small_value(i) + small_value(args.size + i); });
}
