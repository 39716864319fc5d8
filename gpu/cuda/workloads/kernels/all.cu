// One PTX module holds them all. Workload NAME has a kernel NAME or NAME_VARIANT, a NAME_check and, if it
// has input, a NAME_setup. The probe is added to the PTX, just as for a kernel file.
#include "gpu/cuda/workloads/kernels/all_pairs.cuh"
#include "gpu/cuda/workloads/kernels/gather.cuh"
#include "gpu/cuda/workloads/kernels/gemm.cuh"
#include "gpu/cuda/workloads/kernels/mandelbrot.cuh"
#include "gpu/cuda/workloads/kernels/pointer_chase.cuh"
#include "gpu/cuda/workloads/kernels/reduction.cuh"
#include "gpu/cuda/workloads/kernels/register_heavy.cuh"
#include "gpu/cuda/workloads/kernels/scratch.cuh"
#include "gpu/cuda/workloads/kernels/timer_step.cuh"
#include "gpu/cuda/workloads/kernels/uneven.cuh"
#include "gpu/cuda/workloads/kernels/vector_add.cuh"
