#include "core/device/catalogue.h"
#include "core/run/simulate/simulate.h"
#include "gpu/agent/backend.h"

#include <chrono>
#include <thread>

namespace smscope {
namespace {

class SimulatedBackend final : public Backend {
public:
    AgentInventory inventory() override { return {.gpus = {measure_device(0, {})}}; }

    Device measure_device(int gpu, const Progress& /*progress*/) override {
        if (gpu != 0) {
            fail(ErrorKind::no_gpu, "There is no GPU {}: this agent simulates one, numbered 0.", gpu);
        }
        Device device = find_device("h200");
        device.name = "Simulated " + device.name;
        device.gpu_index = 0;
        return device;
    }

    std::vector<KernelSignature> kernels(const Scenario& /*scenario*/, size_t /*launch*/,
                                         int /*gpu*/) override {
        fail(ErrorKind::usage, "This agent only simulates a GPU, and compiles nothing.");
    }

    Trace run(const Scenario& scenario, const RunOptions& options, const Progress& progress) override {
        Trace trace = simulate(scenario, measure_device(options.gpu, progress), progress);
        const std::chrono::nanoseconds length(time_of(trace).length());
        const std::chrono::duration<double> timeout(options.timeout_s);
        // Like a kernel, this does not look up to see whether it was cancelled.
        std::this_thread::sleep_for(std::min<std::chrono::duration<double>>(length, timeout));
        if (length > timeout) {
            throw timeout_error(options.timeout_s);
        }
        if (!options.keep_blocks) {
            drop_blocks(trace);
        }
        return trace;
    }
};

} // namespace

std::unique_ptr<Backend> make_simulated_backend() {
    return std::make_unique<SimulatedBackend>();
}

} // namespace smscope
