#pragma once

#include "core/client/agent_link.h"
#include "core/protocol/messages.h"

#include <map>

namespace smscope {

/// Runs scenarios on a real GPU through an agent. It never falls back to the simulator. With
/// $SMSCOPE_AGENT_SIMULATE set, the agent offers a simulated GPU instead, whose traces say so.
class GpuRunner final : public Runner {
public:
    explicit GpuRunner(std::string via = {}) : link_(std::move(via)) {}

    /// With no driver this succeeds, with no GPUs and the reason among the components.
    AgentInventory inventory(const Progress& progress, GpuApi api = GpuApi::cuda);
    /// The GPU with its measured clock, GPCs and cluster groups, ready for save_device().
    Device measure_device(int gpu, const Progress& progress, GpuApi api = GpuApi::cuda);
    SelfCheck self_check(int opencl_device, const Progress& progress);
    [[nodiscard]] RunMethod method() const override { return RunMethod::measure; }
    Trace run(const Scenario& scenario, const RunOptions& options, const Progress& progress) override;
    /// Compiles the launch's kernel file and lists its kernels.
    std::vector<KernelSignature> kernels(const Scenario& scenario, size_t launch, int gpu,
                                         const Progress& progress, GpuApi api = GpuApi::cuda);

private:
    GpuApi api_for(const Scenario& scenario, GpuApi asked, int gpu, const Progress& progress);
    [[nodiscard]] std::optional<Scenario> reference_for(const Scenario& scenario,
                                                        const std::optional<Scenario>& preferred) const;
    nlohmann::json request_with_scenario(nlohmann::json body, const Scenario& scenario,
                                         const AgentLink::FrameHandler& on_frame, const Progress& progress);

    AgentLink link_;
    /// Kept once it has had a device.
    AgentInventory opencl_;
    /// What the agent already holds: each file's path, and a hash of its bytes.
    std::map<std::string, size_t> sent_files_;
    /// The first setting that ran for each problem. Kept here, since a fault replaces the agent's worker.
    std::vector<Scenario> references_;
};

} // namespace smscope
