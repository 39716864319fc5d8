#include "gpu/cuda/inject/twins/twin_recording.h"

#include "gpu/cuda/inject/collect/collectors.h"
#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/session.h"
#include "gpu/cuda/inject/twins/graph_calls.h"
#include "gpu/cuda/inject/twins/graph_list.h"
#include "gpu/cuda/inject/twins/single_launch.h"

#include <stdexcept>

namespace smscope::inject {

void prepare_twin_recording() {
    if (driver().record_context_event == nullptr) {
        throw std::runtime_error("Nothing was recorded: twins need a driver for CUDA 12.5 or later.");
    }
    Listener& calls = listener();
    calls.on_module_loaded = [](const ModuleNews& module) { immortal<Cubins>().add(module); };
    calls.on_module_identified = [](std::uint64_t id, CUmodule handle) {
        immortal<Cubins>().identify(id, handle);
    };
    calls.on_module_unloading = [](std::uint64_t id) { immortal<Cubins>().remove(id); };
    calls.on_context_ending.push_back([](CUcontext context) {
        immortal<GraphList>().remove_all_in(context);
        forget_twin_context(context);
        immortal<Cubins>().remove_all_in(context);
    });
    watch_contexts(GraphSlots::reserved_bytes());
    watch_attributes();
    watch_single_launches();
    watch_graphs();
}

} // namespace smscope::inject
