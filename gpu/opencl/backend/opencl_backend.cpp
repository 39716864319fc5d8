#include "core/scenario/gpu_api.h"
#include "gpu/agent/backend.h"
#include "gpu/measure/measure.h"
#include "gpu/opencl/backend/opencl_rig.h"
#include "gpu/opencl/backend/survey.h"
#include "gpu/opencl/kernel_file/file_job.h"

namespace smscope::opencl {
namespace {

class LoadedOpenCl final : public OpenClBackend {
public:
    AgentInventory inventory() override {
        AgentInventory found;
        try {
            for (const FoundDevice& one : found_devices()) {
                found.opencl.push_back(one.device);
            }
            found.components = {{"OpenCL", true, api().path}};
        } catch (const Error& error) {
            found.components = {{"OpenCL", false, error.what(), error.remedy()}};
        }
        return found;
    }

    Device measure_device(int gpu, const Progress& progress) override { return open(gpu, progress).device; }
    SelfCheck self_check(int gpu, const Progress& progress) override { return open(gpu, progress).check; }

    std::vector<KernelSignature> kernels(const Scenario& scenario, size_t launch, int gpu) override {
        check_runs_through(GpuApi::opencl, scenario.launches.at(launch));
        return list_kernels(open(gpu, {}), scenario, launch);
    }

    Trace run(const Scenario& scenario, const RunOptions& options, const Progress& progress) override {
        for (const Launch& launch : scenario.launches) {
            check_runs_through(GpuApi::opencl, launch);
        }
        OpenedDevice& opened = open(options.gpu, progress);
        opened.context.begin_run(options.timeout_s);
        OpenClRig rig(opened, scenario, options.reference ? *options.reference : scenario);
        Trace trace = measure(rig, scenario, options, progress);
        if (const std::optional<Note>& note = rig.why_estimated()) {
            trace.notes.push_back(*note);
            for (LaunchTrace& launch : trace.launches) {
                launch.measurements.edit().probed_ns.reset();
            }
        }
        return trace;
    }

private:
    OpenedDevice& open(int index, const Progress& progress) {
        std::unique_ptr<OpenedDevice>& known = devices_[index];
        if (!known) {
            progress.step(-1, "Starting OpenCL");
            auto opened = std::make_unique<OpenedDevice>(found_device(index));
            opened->context.begin_run(RunOptions{}.timeout_s);
            survey(*opened, progress);
            known = std::move(opened);
        }
        return *known;
    }

    std::map<int, std::unique_ptr<OpenedDevice>> devices_;
};

} // namespace
} // namespace smscope::opencl

std::unique_ptr<smscope::OpenClBackend> smscope::make_opencl_backend() {
    return std::make_unique<opencl::LoadedOpenCl>();
}
