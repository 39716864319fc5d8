#pragma once

#include "core/protocol/messages.h"
#include "gpu/cuda/probe/ptx.h"
#include "gpu/measure/run_cache.h"

namespace smscope {

struct CompiledFile {
    std::string id; ///< Differs whenever the PTX does.
    std::string ptx;
    std::vector<PtxFunction> kernels;
    /// The entry that each requested template instance became.
    std::map<std::string, std::string> instances;
};

/// Turns a launch's .cu or .ptx file into PTX, again only when a source or an option has changed.
class KernelCompiler {
public:
    void begin_run() {
        files_.begin_run();
        device_code_.begin_run();
    }

    /// `instances` are templates to instantiate, such as "scan<float, 16>". Errors name file and line.
    const CompiledFile& compile(const Scenario& scenario, size_t launch, const Device& device,
                                const std::vector<std::string>& instances);

private:
    RunCache<CompiledFile> files_{100};
    RunCache<std::string> device_code_{100};
};

AgentComponent nvrtc_component();

} // namespace smscope
