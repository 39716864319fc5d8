#include "core/base/note_codes.h"
#include "gpu/opencl/workloads/workloads.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace smscope::embedded {
std::string_view opencl_spin();
}

namespace smscope::opencl {
namespace {

constexpr int most_held_registers = 256;

class SpinJob final : public Job {
public:
    SpinJob(OpenedDevice& opened, const Launch& resolved)
        : opened_(opened), launch_(resolved), unused_(opened.context.buffer("spin", 4)),
          kernel_(opened, resolved, opened.prelude() + spin_source(held_registers()), "spin",
                  arguments(Pass::warm_up)) {}

    LaunchKernel& kernel() override { return kernel_; }

    [[nodiscard]] std::vector<Argument> arguments(Pass pass) const override {
        const double ns_per_tick = opened_.probe ? opened_.probe->ns_per_tick : opened_.ns_per_count;
        // Nothing is gained by waiting while warming up.
        const auto ticks = [&](double us) {
            return Argument::of<cl_long>(pass == Pass::warm_up ? 0 : std::llround(us * 1000 / ns_per_tick));
        };
        return {ticks(launch_.duration_us), ticks(launch_.jitter_us),
                Argument::of<cl_uint>(launch_.early_exit ? 1 : 0), Argument::of<cl_uint>(0),
                Argument::of(unused_.handle())};
    }

    void finish(LaunchTrace& launch) override {
        if (held_registers() > launch_.block.regs && opened_.device.arch.vendor == Vendor::nvidia) {
            launch.notes.push_back(
                {NoteCode::registers_raised, {to_string(launch_.workload), least_register_cap}});
        }
    }

private:
    [[nodiscard]] int held_registers() const {
        switch (opened_.device.arch.vendor) {
        case Vendor::nvidia:
            return std::max(launch_.block.regs, least_register_cap);
        case Vendor::amd:
            return launch_.block.regs;
        default:
            return 1; // Any other number would only cost a compile.
        }
    }

    OpenedDevice& opened_;
    Launch launch_;
    const Buffer& unused_;
    LaunchKernel kernel_;
};

} // namespace

std::string spin_source(int regs) {
    const int held = std::clamp(regs, 1, most_held_registers);
    return fmt::format("#define REGISTERS {}\n#define LAST_VGPR \"v{}\"\n{}", held, held - 1,
                       embedded::opencl_spin());
}

std::unique_ptr<Job> make_spin_job(OpenedDevice& opened, const Launch& resolved) {
    return std::make_unique<SpinJob>(opened, resolved);
}

} // namespace smscope::opencl
