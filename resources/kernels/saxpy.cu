// A kernel to try the knobs on: see docs/kernel-files.md.
template <int ITEMS>
__global__ void saxpy(int n, float a, const float* x, float* y) {
    const int first = blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
    for (int item = 0; item < ITEMS; ++item) {
        if (const int i = first + item * blockDim.x; i < n) {
            y[i] += a * x[i];
        }
    }
}
