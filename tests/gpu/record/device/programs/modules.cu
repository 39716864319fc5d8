// Programs that load their own code through the driver, as compilers at run time do.

#include "common.cuh"

#include <cuda.h>

/// Every module calls its kernel and its variable the same. The kernel adds `step` to the variable, and
/// stores the sum.
std::string module_text(int step) {
    return R"(.version 7.0
.target sm_75
.address_size 64
.visible .global .u32 sum;
.visible .entry same_name(.param .u32 unused, .param .u64 out) {
    .reg .u32 %old, %thread, %block;
    .reg .u64 %out;
    .reg .pred %idle;
    mov.u32 %thread, %tid.x;
    mov.u32 %block, %ctaid.x;
    or.b32 %thread, %thread, %block;
    setp.ne.u32 %idle, %thread, 0;
    @%idle ret;
    ld.param.u64 %out, [out];
    atom.global.add.u32 %old, [sum], )" +
           std::to_string(step) + R"(;
    st.u32 [%out], %old;
    ret;
})";
}

/// With packed parameters, and 32,768 warps.
void launch_and_print(CUfunction function, unsigned* out) {
    struct {
        unsigned unused;
        unsigned* out;
    } packed{0, out};
    size_t size = sizeof packed;
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    MUST(cuLaunchKernel(function, 4'096, 1, 1, 256, 1, 1, 0, nullptr, nullptr, extra));
    std::printf("%u\n", fetched(out, 1)[0]);
}

void same_names() {
    unsigned* out = zeroed<unsigned>(1);
    std::vector<CUfunction> functions;
    for (const int step : {3, 5}) {
        CUmodule module;
        MUST(cuModuleLoadData(&module, module_text(step).c_str()));
        MUST(cuModuleGetFunction(&functions.emplace_back(), module, "same_name"));
    }
    for (const int step : {7, 11}) {
        CUlibrary library;
        CUkernel kernel;
        MUST(
            cuLibraryLoadData(&library, module_text(step).c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
        MUST(cuLibraryGetKernel(&kernel, library, "same_name"));
        functions.push_back(reinterpret_cast<CUfunction>(kernel));
    }
    for (int round = 0; round < 3; ++round) {
        for (CUfunction function : functions) {
            launch_and_print(function, out);
        }
    }
}

/// The driver is likely to give each module the handles of the last.
void reloaded() {
    unsigned* out = zeroed<unsigned>(1);
    for (int step = 1; step <= 4; ++step) {
        CUmodule module;
        CUfunction function;
        MUST(cuModuleLoadData(&module, module_text(step).c_str()));
        MUST(cuModuleGetFunction(&function, module, "same_name"));
        launch_and_print(function, out);
        launch_and_print(function, out);
        MUST(cuModuleUnload(module));
    }
    for (int step = 5; step <= 8; ++step) {
        CUlibrary library;
        CUkernel kernel;
        MUST(
            cuLibraryLoadData(&library, module_text(step).c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
        MUST(cuLibraryGetKernel(&kernel, library, "same_name"));
        launch_and_print(reinterpret_cast<CUfunction>(kernel), out);
        launch_and_print(reinterpret_cast<CUfunction>(kernel), out);
        MUST(cuLibraryUnload(library));
    }
}

int main(int, char** argv) {
    return run_program({{"same-names", same_names}, {"reloaded", reloaded}}, argv[1]);
}
