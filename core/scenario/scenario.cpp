#include "core/scenario/scenario.h"

#include "core/base/text.h"
#include "core/device/catalogue.h"
#include "core/scenario/kernel_arg.h"

namespace smscope {
namespace {

void change_fill_paths(KernelArg& arg, const std::function<std::string(const std::string&)>& change) {
    if (is_npy_fill(arg)) {
        arg.value = change(arg.value);
    }
    for (KernelArg& field : arg.fields) {
        change_fill_paths(field, change);
    }
}

} // namespace

Scenario default_scenario() {
    return {.launches = {Launch{.name = "k0"}}};
}

Device device_of(const Scenario& scenario) {
    const Device device = find_device(scenario.device);
    return with_sm_count(device, scenario.sm_count.value_or(device.sm_count));
}

bool is_kernel_file(const Launch& launch) {
    const std::string name = to_lower(launch.workload);
    return name.ends_with(".cu") || name.ends_with(".ptx");
}

void change_paths(Scenario& scenario, const std::function<std::string(const std::string&)>& change) {
    if (to_lower(scenario.device).ends_with(".json")) {
        scenario.device = change(scenario.device);
    }
    for (Launch& launch : scenario.launches) {
        if (is_kernel_file(launch)) {
            launch.workload = change(launch.workload);
        }
        for (std::string& folder : launch.include_dirs) {
            folder = change(folder);
        }
        for (std::string& spec : launch.args) {
            const KernelArg written = parse_kernel_arg(spec);
            KernelArg changed = written;
            change_fill_paths(changed, change);
            spec = changed == written ? spec : to_spec(changed);
        }
    }
}

} // namespace smscope
