#include "core/trace/gpu_name.h"

#include <unordered_set>

namespace smscope {

int gpu_number(const Trace& trace, int device) {
    std::unordered_set<int> numbers;
    for (const Device& each : trace.devices) {
        if (!each.gpu_index || !numbers.insert(*each.gpu_index).second) {
            return device;
        }
    }
    return device < std::ssize(trace.devices) ? *trace.devices[static_cast<size_t>(device)].gpu_index
                                              : device;
}

std::string gpu_name(const Trace& trace, const LaunchTrace& launch) {
    std::string name = fmt::format("GPU {}", gpu_number(trace, launch.device));
    if (trace.processes.size() > 1 && trace.processes.size() <= trace.devices.size()) {
        name += fmt::format(" ({})", trace.processes.at(static_cast<size_t>(launch.process)));
    }
    return name;
}

} // namespace smscope
