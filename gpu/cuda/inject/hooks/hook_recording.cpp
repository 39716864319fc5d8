#include "gpu/cuda/inject/hooks/hook_recording.h"

#include "gpu/cuda/inject/collect/collectors.h"
#include "gpu/cuda/inject/hooks/hooked_call.h"
#include "gpu/cuda/inject/hooks/patcher.h"
#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/session.h"
#include "gpu/cuda/twin/twin.h"

namespace smscope::inject {
namespace {

thread_local HookedCall* current_call = nullptr;

void leave_call(const DriverCall& call) {
    if (const std::unique_ptr<HookedCall> left{std::exchange(current_call, nullptr)}) {
        left->leave(call.has_succeeded());
    }
}

void on_hooked_kernel_call(const DriverCall& call) {
    if (!call.is_entry()) {
        leave_call(call);
    } else if (const auto launch = kernel_launch_in(call)) {
        current_call = new HookedCall(call.context, *launch);
    }
}

void on_hooked_graph_call(const DriverCall& call) {
    if (call.is_entry()) {
        current_call = new HookedCall(call.context, graph_launch_in(call));
    } else {
        leave_call(call);
    }
}

/// Each function that instantiates or updates a graph takes the template second.
void on_graph_made(const DriverCall& call) {
    if (!call.has_succeeded()) {
        return;
    }
    const GraphContents contents = read_graph(call.as<cuGraphInstantiateWithFlags_params>().hGraph);
    if (contents.has_conditional_node) {
        writer().note(NoteCode::conditional_node);
    }
    for (const GraphKernel& kernel : contents.kernels) {
        if (const auto loaded = function_behind(kernel_in(kernel.parameters).function)) {
            immortal<HookedKernels>().add_node(kernel, loaded->function);
        }
    }
}

template <typename Work>
void within_call(const Work& work) {
    if (current_call != nullptr) {
        work(*current_call);
        return;
    }
    HookedCall unfollowed;
    work(unfollowed);
    unfollowed.log();
}

void on_kernel_announced(const void* data) {
    within_call([&](HookedCall& call) { call.on_kernel(*static_cast<const Sanitizer_LaunchData*>(data)); });
}

void on_node_announced(const void* data) {
    const auto& node = *static_cast<const Sanitizer_GraphNodeLaunchData*>(data);
    if (node.nodeType == CU_GRAPH_NODE_TYPE_KERNEL && node.isGraphUpload == 0) {
        within_call([&](HookedCall& call) { call.on_graph_node(node.node, node.launchData); });
    }
}

void on_hooked_module_loaded(const ModuleNews& module) {
    if (twin::has_phases(module.cubin)) {
        writer().note(NoteCode::phases_need_twins);
    }
    immortal<Patcher>().patch(module);
}

void on_executable_created(const void* data) {
    if (static_cast<const Sanitizer_GraphExecData*>(data)->isDeviceLaunch != 0) {
        writer().note(NoteCode::device_graphs_unrecorded);
    }
}

void on_executable_destroyed(const void* data) {
    forget_hooked_graph(static_cast<const Sanitizer_GraphExecData*>(data)->graphExec);
}

} // namespace

std::vector<SanitizerCallback> prepare_hook_recording() {
    Listener& calls = listener();
    calls.on_module_loaded = on_hooked_module_loaded;
    calls.on_module_unloading = [](std::uint64_t id) {
        auto* const module = reinterpret_cast<CUmodule>(id);
        immortal<HookedKernels>().forget(module);
        immortal<Patcher>().forget(module);
    };
    calls.on_context_ending.push_back([](CUcontext context) {
        immortal<Patcher>().forget(context);
        forget_upload_stream(context);
    });
    watch_contexts(graph_cell_bytes);
    on_kernel_launch_calls(on_hooked_kernel_call);
    on_graph_launch_calls(on_hooked_graph_call);
    on_instantiate_calls(on_graph_made);
    calls.on({SMSCOPE_CALL(cuGraphExecUpdate), SMSCOPE_CALL(cuGraphExecUpdate_v2)}, on_graph_made);
    return {
        {SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN, on_kernel_announced},
        {SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN, on_node_announced},
        {SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATING, on_executable_created},
        {SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING, on_executable_destroyed}};
}

} // namespace smscope::inject
