#include "tests/gpu/twin/device/harness.h"

#include <dlfcn.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace smscope::twin::test {
namespace {

void* driver_library() {
    static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
    return library;
}

std::string find_gpu() {
    if (driver_library() == nullptr ||
        reinterpret_cast<decltype(&cuInit)>(driver_function("cuInit"))(0) != CUDA_SUCCESS) {
        return "";
    }
    CUcontext context = nullptr;
    int major = 0;
    int minor = 0;
    CALL_DRIVER(cuDevicePrimaryCtxRetain, &context, 0);
    CALL_DRIVER(cuCtxSetCurrent, context);
    CALL_DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
    CALL_DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
    const std::string exact = std::to_string(major * 10 + minor);
    for (const std::string& name : {exact + "a", exact, std::to_string(major * 10)}) {
        if (std::filesystem::exists(TestCubin::path_of("varied", name))) {
            return name;
        }
    }
    return "";
}

/// `added` goes in the place `added_index`. The driver ignores parameters past a kernel's last.
void start_function(CUfunction function, Launch launch, std::size_t added_index, AddedParameter* added) {
    static std::array<std::uint32_t, 2000> more = [] {
        std::array<std::uint32_t, 2000> words{};
        std::iota(words.begin(), words.end(), 5);
        return words;
    }();
    std::array<void*, 5> parameters{&launch.out, &launch.in, &launch.n, more.data()};
    parameters.at(added_index) = added;

    CUlaunchAttribute overlap{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
    overlap.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig config{.gridDimX = launch.grid[0],
                                .gridDimY = launch.grid[1],
                                .gridDimZ = launch.grid[2],
                                .blockDimX = launch.block[0],
                                .blockDimY = launch.block[1],
                                .blockDimZ = launch.block[2],
                                .hStream = launch.stream,
                                .attrs = &overlap,
                                .numAttrs = launch.dependent ? 1U : 0U};
    CALL_DRIVER(cuLaunchKernelEx, &config, function, parameters.data(), nullptr);
}

} // namespace

void* driver_function(const char* name) {
    return dlsym(driver_library(), name);
}

void check_result(CUresult result, const char* name) {
    if (result != CUDA_SUCCESS) {
        throw std::runtime_error(std::string(name) + " failed with " + std::to_string(result));
    }
}

const std::string& gpu_architecture() {
    static const std::string architecture = find_gpu();
    return architecture;
}

DeviceWords::DeviceWords(std::size_t count) : count_(count) {
    CALL_DRIVER(cuMemAlloc, &address_, count * sizeof(std::uint32_t));
    zero();
}

DeviceWords::~DeviceWords() {
    reinterpret_cast<decltype(&cuMemFree)>(driver_function("cuMemFree_v2"))(address_);
}

std::vector<std::uint32_t> DeviceWords::read() const {
    std::vector<std::uint32_t> words(count_);
    CALL_DRIVER(cuMemcpyDtoH, words.data(), address_, count_ * sizeof(std::uint32_t));
    return words;
}

void DeviceWords::randomise() const {
    std::vector<std::uint32_t> words(count_);
    std::ranges::generate(words, std::mt19937());
    CALL_DRIVER(cuMemcpyHtoD, address_, words.data(), count_ * sizeof(std::uint32_t));
}

void DeviceWords::zero() const {
    CALL_DRIVER(cuMemsetD32, address_, 0, count_);
}

LoadedModule::LoadedModule(const std::vector<std::byte>& image) {
    CALL_DRIVER(cuModuleLoadData, &module_, image.data());
}

LoadedModule::~LoadedModule() {
    reinterpret_cast<decltype(&cuModuleUnload)>(driver_function("cuModuleUnload"))(module_);
}

CUfunction LoadedModule::function(std::string_view name) const {
    CUfunction found = nullptr;
    CALL_DRIVER(cuModuleGetFunction, &found, module_, std::string(name).c_str());
    return found;
}

std::optional<std::uint64_t> LoadedModule::address_of(const std::string& name) const try {
    CUdeviceptr address = 0;
    CALL_DRIVER(cuModuleGetGlobal, &address, nullptr, module_, name.c_str());
    return address;
} catch (const std::runtime_error&) {
    return std::nullopt;
}

Options LoadedModule::options(Depth depth, const Launch& launch) const {
    return {.depth = depth,
            .ranks = ranks_of(launch.grid, launch.block),
            .address_of = [this](const std::string& name) { return address_of(name); },
            .copies_constants = true};
}

void LoadedModule::start(std::string_view kernel, const Launch& launch) const {
    start_function(function(kernel), launch, 4, nullptr);
}

LoadedTwin::LoadedTwin(Twin twin, std::string_view kernel, const Launch& launch)
    : twin_(std::move(twin)), module_(twin_.image), function_(module_.function(kernel)),
      layout_(twin_.layout(launch.grid, launch.block)), records_(layout_.bytes() / sizeof(std::uint32_t)) {}

void LoadedTwin::start(const Launch& launch) {
    if (twin_.constants) {
        CALL_DRIVER(cuMemcpyDtoDAsync, module_.address_of(constants_symbol).value(), twin_.constants->source,
                    twin_.constants->bytes, launch.stream);
    }
    tag_ = tag_ % last_tag + 1;
    AddedParameter added = added_parameter(layout_, records_.address(), tag_);
    start_function(function_, launch, twin_.parameters.size(), &added);
}

LaunchRecords LoadedTwin::records() const {
    const std::vector<std::uint32_t> words = records_.read();
    return decode(layout_, std::as_bytes(std::span(words)), tag_);
}

} // namespace smscope::twin::test
