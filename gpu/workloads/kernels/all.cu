// One PTX module holds them all. Workload NAME has a kernel NAME or NAME_VARIANT, a NAME_check and, if it
// has input, a NAME_setup. The probe is added to the PTX, just as for a kernel file.
#include "gpu/workloads/kernels/all_pairs.cuh"
#include "gpu/workloads/kernels/gather.cuh"
#include "gpu/workloads/kernels/gemm.cuh"
#include "gpu/workloads/kernels/mandelbrot.cuh"
#include "gpu/workloads/kernels/pointer_chase.cuh"
#include "gpu/workloads/kernels/reduction.cuh"
#include "gpu/workloads/kernels/register_heavy.cuh"
#include "gpu/workloads/kernels/scratch.cuh"
#include "gpu/workloads/kernels/timer_step.cuh"
#include "gpu/workloads/kernels/uneven.cuh"
#include "gpu/workloads/kernels/vector_add.cuh"
