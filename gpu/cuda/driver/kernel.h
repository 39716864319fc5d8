#pragma once

#include "core/base/dim3.h"
#include "gpu/cuda/driver/driver.h"

#include <map>
#include <optional>

namespace smscope {

struct KernelCall {
    Dim3 grid;
    Dim3 block;
    Dim3 cluster;
    int dynamic_smem = 0;
    std::optional<int> carveout;
    std::vector<std::string> args; ///< Each parameter's bytes.
};

template <typename T>
std::string bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// One kernel, compiled from PTX by the driver, in the current context.
class Kernel {
public:
    Kernel(std::string ptx, const std::string& entry);
    ~Kernel();
    Kernel(const Kernel&) = delete;
    Kernel& operator=(const Kernel&) = delete;

    [[nodiscard]] int attribute(CUfunction_attribute which) const;
    /// The address of a module-level variable; 0 if there is none of that name.
    CUdeviceptr variable(const std::string& name);

    /// Sets what belongs to the function, not to the launch. Apart from launch(), which it would delay.
    void prepare(const KernelCall& call);
    void launch(const KernelCall& call, CUstream stream, std::optional<int> priority = {}) const;

private:
    void set(CUfunction_attribute which, int& current, int wanted);

    std::string ptx_;
    CUmodule module_ = nullptr;
    CUfunction function_ = nullptr;
    std::map<std::string, CUdeviceptr> variables_;
    int dynamic_smem_ = -1;
    int carveout_ = -1;
    int large_clusters_ = 0;
};

} // namespace smscope
