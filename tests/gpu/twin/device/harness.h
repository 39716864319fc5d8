#pragma once

// Runs the test kernels and their twins through the driver alone, as a host of the rewriter would.

#include "tests/gpu/twin/cubins.h"

#include <cuda.h>

namespace smscope::twin::test {

void* driver_function(const char* name);
void check_result(CUresult result, const char* name);

#define SMSCOPE_TEXT_OF(name) #name
/// Calls the driver, and throws if that fails.
#define CALL_DRIVER(name, ...)                                                                               \
    check_result(reinterpret_cast<decltype(&(name))>(driver_function(SMSCOPE_TEXT_OF(name)))(__VA_ARGS__),   \
                 #name)

/// Makes the first GPU current, and returns the architecture of the test cubins that run on it. Empty if
/// there is no such GPU.
const std::string& gpu_architecture();

class DeviceWords {
public:
    /// They start as zeros.
    explicit DeviceWords(std::size_t count);
    ~DeviceWords();
    DeviceWords(const DeviceWords&) = delete;
    DeviceWords& operator=(const DeviceWords&) = delete;

    [[nodiscard]] CUdeviceptr address() const { return address_; }
    [[nodiscard]] std::vector<std::uint32_t> read() const;
    void randomise() const;
    void zero() const;

private:
    std::size_t count_;
    CUdeviceptr address_ = 0;
};

struct Launch {
    Extent grid{1, 1, 1};
    Extent block{256, 1, 1};
    CUdeviceptr out = 0;
    CUdeviceptr in = 0;
    std::uint32_t n = 1000;
    CUstream stream = nullptr;
    bool dependent = false;
};

class LoadedModule {
public:
    explicit LoadedModule(const std::vector<std::byte>& image);
    ~LoadedModule();
    LoadedModule(const LoadedModule&) = delete;
    LoadedModule& operator=(const LoadedModule&) = delete;

    [[nodiscard]] CUfunction function(std::string_view name) const;
    [[nodiscard]] std::optional<std::uint64_t> address_of(const std::string& name) const;
    /// Options for twins of its kernels.
    [[nodiscard]] Options options(Depth depth, const Launch& launch) const;
    void start(std::string_view kernel, const Launch& launch) const;

private:
    CUmodule module_ = nullptr;
};

/// A twin that is ready for launches of one shape.
class LoadedTwin {
public:
    LoadedTwin(Twin twin, std::string_view kernel, const Launch& launch);

    [[nodiscard]] const Twin& twin() const { return twin_; }
    [[nodiscard]] CUfunction function() const { return function_; }
    void start(const Launch& launch);
    /// Waits for the last launch.
    [[nodiscard]] LaunchRecords records() const;

private:
    Twin twin_;
    LoadedModule module_;
    CUfunction function_;
    RecordLayout layout_;
    DeviceWords records_;
    std::uint32_t tag_ = 0;
};

} // namespace smscope::twin::test
