#pragma once

#include "app/link/agent_link.h"
#include "core/scenario/kernel_arg.h"
#include "core/simulate/runner.h"

namespace smscope {

/// A library that the agent loads at run time.
struct AgentComponent {
    std::string name; ///< "driver", "CUPTI", "NVRTC", "Sanitizer API"
    bool found = false;
    std::string detail; ///< Its version; or what is lost without it, and how to get it.
};

struct AgentInventory {
    std::vector<Device> gpus;
    std::vector<AgentComponent> components;
};

/// Runs scenarios on a real GPU through an agent. It never falls back to the simulator. With
/// $SMSCOPE_AGENT_SIMULATE set, the agent offers a simulated GPU instead, whose traces say so.
class GpuRunner final : public Runner {
public:
    explicit GpuRunner(std::string via = {}) : m_link(std::move(via)) {}

    /// With no driver this succeeds, with no GPUs and the reason among the components.
    AgentInventory inventory(const Progress& progress);
    /// The GPU with its measured clock, GPCs and cluster groups, ready for save_device().
    Device measureDevice(int gpu, const Progress& progress);
    Trace run(const Scenario& scenario, const RunOptions& options, const Progress& progress) override;
    /// Compiles the launch's kernel file and lists its kernels.
    std::vector<KernelSignature> kernels(const Scenario& scenario, size_t launch, int gpu,
                                         const Progress& progress);

private:
    AgentLink m_link;
};

} // namespace smscope
