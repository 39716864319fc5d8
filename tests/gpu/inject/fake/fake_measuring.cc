// The part of the fake driver that the agent needs to measure a scenario. PTX is kept as text, but what the
// linker is given goes through the toolkit's assembler and linker, as it does in the real driver.

#include "gpu/cuda/probe/probe_code.h"
#include "tests/gpu/inject/fake/fake_driver.h"
#include "tests/gpu/inject/fake/fake_kernels.h"
#include "tests/support/scratch_directory.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

struct CUlinkState_st {
    std::string ptx;
    std::string cubin;
};

namespace smscope::fake {
namespace {

std::set<std::string> linked_images;

/// Runs a kernel whose module is PTX.
void run_ptx(CUfunction function, FakeGrid grid, void** parameters) {
    const std::string& ptx = function->module->image;
    const size_t begin = ptx.find(".entry " + function->name + "(");
    const std::string declaration = ptx.substr(begin, ptx.find(')', begin) - begin);
    const std::int64_t start_ns = gpu_now_ns();
    if (declaration.find(records_parameter) != std::string::npos) {
        write_probe_records(grid, start_ns,
                            *static_cast<void**>(parameters[std::ranges::count(declaration, ',')]));
    }
    for (const auto& [name, bytes] : function->module->variables) {
        if (name.find(twin::phase_log_symbol) != std::string::npos) {
            twin::PhaseLog log;
            std::memcpy(static_cast<void*>(&log), bytes.data(), sizeof log);
            write_phases(grid, start_ns, log);
        }
    }
}

} // namespace

CUresult launch_for_agent(const CUlaunchConfig& config, CUfunction function, void** parameters) {
    const FakeGrid grid{.blocks = config.gridDimX * config.gridDimY * config.gridDimZ,
                        .warps_per_block =
                            (config.blockDimX * config.blockDimY * config.blockDimZ + 31) / 32};
    const std::string& image = function->module->image;
    if (linked_images.contains(image)) {
        misuse("a kernel ran in place of its twin");
    }
    if (image.find(".entry " + function->name + "(") != std::string::npos && !image.starts_with("\177ELF")) {
        run_ptx(function, grid, parameters);
    } else {
        const FakeTwin twin(image, function->name);
        twin.run(grid, parameters[twin.added_index()]);
    }
    std::this_thread::sleep_for(std::chrono::nanoseconds(2 * warp_ns));
    return CUDA_SUCCESS;
}

} // namespace smscope::fake

using namespace smscope::fake;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuModuleLoadDataEx(CUmodule* module, const void* ptx, unsigned, CUjit_option*, void**) {
    return cuModuleLoadData(module, ptx);
}

CUresult cuLinkCreate(unsigned, CUjit_option*, void**, CUlinkState* link) {
    *link = new CUlinkState_st;
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType, void* ptx, size_t, const char*, unsigned,
                       CUjit_option*, void**) {
    link->ptx = static_cast<const char*>(ptx);
    return CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState link, void** image, size_t* bytes) {
    const smscope::test::ScratchDirectory folder;
    std::ofstream(folder / "k.ptx") << link->ptx;
    const std::string tools = std::filesystem::path(SMSCOPE_NVCC).parent_path();
    const std::string command = "cd '" + folder.path().string() + "' && '" + tools +
                                "/ptxas' -arch=sm_90a -c -lineinfo -o k.o k.ptx && '" + tools +
                                "/nvlink' -arch=sm_90a -o k.cubin k.o";
    if (std::system(command.c_str()) != 0) {
        return CUDA_ERROR_INVALID_PTX;
    }
    link->cubin = (std::ostringstream() << std::ifstream(folder / "k.cubin", std::ios::binary).rdbuf()).str();
    linked_images.insert(image_at(link->cubin.data()));
    *image = link->cubin.data();
    *bytes = link->cubin.size();
    return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link) {
    delete link;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void* source, size_t bytes) {
    return cuMemcpyHtoDAsync(target, source, bytes, nullptr);
}

CUresult cuMemcpyDtoH(void* target, CUdeviceptr source, size_t bytes) {
    return cuMemcpyDtoHAsync(target, source, bytes, nullptr);
}

CUresult cuMemcpyDtoD(CUdeviceptr target, CUdeviceptr source, size_t bytes) {
    return cuMemcpyDtoDAsync(target, source, bytes, nullptr);
}

CUresult cuMemsetD8(CUdeviceptr target, unsigned char value, size_t bytes) {
    return cuMemsetD8Async(target, value, bytes, nullptr);
}

CUresult cuMemFree(CUdeviceptr address) {
    std::free(reinterpret_cast<void*>(address));
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
    *count = 1;
    return CUDA_SUCCESS;
}

/// NVRTC asks a driver that it finds for its cache.
CUresult cuGetExportTable(const void**, const CUuuid*) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDriverGetVersion(int* version) {
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

} // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
