#pragma once

#include <cuda.h>
#include <cupti.h>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

// A stand-in for libcuda and CUPTI, so that the injected library can be tested with no GPU. Its GPU memory is
// the host's, and work is done at once. To "run" a kernel is to print which code it is and what it was given;
// a twin also writes the records of fake_kernels.h. Where the real driver would hang or misbehave, this one
// aborts.

struct CUmod_st {
    unsigned id = 0;
    std::string image;
    bool is_twin = false; ///< The recorder loaded it.
    bool is_loaded = true;
    std::map<std::string, std::vector<char>> variables;
};

struct CUfunc_st {
    CUmodule module = nullptr;
    std::string name;
    std::map<CUfunction_attribute, int> attributes;
};

namespace smscope::fake {

/// The marks that kernels.cu is compiled with are this, plus 1 or 2.
inline constexpr std::uint32_t mark_base = 0x5eed0000;

/// What a test program can make of the GPU.
struct Conditions {
    std::atomic<bool> has_endless_kernel = false;
    bool refuses_twins = false;
    bool hides_load_calls = false; ///< Modules are reported, but not the calls that load them.
};
Conditions& conditions();

/// A kernel with a copy of its arguments.
struct KernelRun {
    explicit KernelRun(const CUDA_KERNEL_NODE_PARAMS& given);
    [[nodiscard]] CUDA_KERNEL_NODE_PARAMS parameters();
    void run() const;

    CUfunction function;
    unsigned blocks;
    unsigned threads;
    std::vector<std::vector<char>> arguments;
    std::vector<void*> pointers;
};

/// A copy of the cubin or the PTX at this address.
std::string image_at(const void* image);

[[noreturn]] void misuse(const char* what);

/// Makes a driver call as the real one does: with callbacks on entry and return, and with its arguments
/// read back after the first.
CUresult reported(unsigned id, void* arguments, const std::function<CUresult()>& work);
bool is_inside_call();
void report_module(CUpti_CallbackIdResource event, CUmodule module);

} // namespace smscope::fake
