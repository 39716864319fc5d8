#pragma once

#include "gpu/measure/rig.h"
#include "gpu/opencl/launch/opened_device.h"

namespace smscope::opencl {

/// The kernel of one launch: padded to the launch's local memory, with the probe and without. It holds until
/// the context's next run.
class LaunchKernel {
public:
    /// `source` begins with the device's prelude. Any `arguments` will do that take the same local memory as
    /// the real ones.
    LaunchKernel(OpenedDevice& opened, Launch resolved, std::string source, std::string name,
                 const std::vector<Argument>& arguments);

    /// Why the probe could not be added to this kernel, on a device that has one; empty if it could.
    [[nodiscard]] const std::string& why_not_probed() const { return why_not_probed_; }
    [[nodiscard]] bool has_probe() const { return probed_.has_value(); }
    /// With the probe, if it has one.
    [[nodiscard]] const CompiledLaunch& compiled() const { return compiled_; }

    /// With the probe if `records` is not null, which needs has_probe().
    void prepare(std::vector<Argument> arguments, const Buffer* records);
    /// Launches what was last prepared.
    [[nodiscard]] Owned<cl_event> enqueue(int stream) const;

private:
    /// Empty if the source cannot be rewritten, and then `problem` says why.
    std::optional<Kernel> build(bool with_probe, std::string& problem);
    void pad(const std::vector<Argument>& arguments);
    void take_registers();

    OpenedDevice& opened_;
    Launch launch_;
    std::string source_;
    std::string name_;
    size_t padding_bytes_ = 0;
    std::optional<Kernel> plain_;
    std::optional<Kernel> probed_;
    Kernel* prepared_ = nullptr;
    std::string why_not_probed_;
    CompiledLaunch compiled_;
};

/// Fails, with the compiler's output, unless the source compiles. `origin` names it.
const Program& built_program(Context& context, const std::string& source, int register_cap,
                             std::string_view origin);

} // namespace smscope::opencl
