// Calls through pointers, in a module of their own since they change how all of it is compiled.

#include "common.cuh"

using Operation = unsigned (*)(unsigned);

__device__ __noinline__ unsigned twice(unsigned value) {
    return 2 * value + 1;
}

__device__ __noinline__ unsigned counted_square(unsigned value) {
    atomicAdd(&total, 1);
    return value * value + 3;
}

__device__ Operation operations[] = {twice, counted_square};

struct Shape {
    __device__ virtual unsigned area() const { return 1; }
};

struct Square : Shape {
    __device__ unsigned area() const override { return 4; }
};

__global__ void apply(unsigned* out, Operation first) {
    out[threadIdx.x] =
        operations[threadIdx.x % 2](first(out[threadIdx.x] + threadIdx.x)) + (first == twice ? 7 : 0);
}

__global__ void make_shapes(Shape** shapes) {
    shapes[threadIdx.x] = threadIdx.x % 3 == 0 ? new Shape : new Square;
}

__global__ void measure_shapes(Shape** shapes, unsigned* out) {
    out[threadIdx.x] += shapes[threadIdx.x]->area();
}

void pointers() {
    unsigned* out = zeroed<unsigned>(64);
    Operation on_gpu[2];
    MUST(cudaMemcpyFromSymbol(on_gpu, operations, sizeof on_gpu));
    for (const Operation operation : on_gpu) {
        apply<<<1, 64>>>(out, operation);
    }
    Shape** shapes = zeroed<Shape*>(64);
    make_shapes<<<1, 64>>>(shapes);
    measure_shapes<<<1, 64>>>(shapes, out);
    print_hash("out", out, 64);
}

int main(int, char** argv) {
    return run_program({{"pointers", pointers}}, argv[1]);
}
