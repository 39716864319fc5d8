// --detail auto, blocks and starts: routes the Sanitizer API's callbacks to the BlockRecorder.

#include "gpu/cuda/inject/blocks/block_recorder.h"
#include "gpu/cuda/inject/session.h"

#include <generated_cuda_meta.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

namespace smscope::inject {
namespace {

using namespace std::chrono_literals;

BlockRecorder* block_recorder = nullptr;
/// A forked child inherits the recorder, but not its threads or its contexts.
pid_t recorder_owner = 0;
std::atomic<bool> saw_context = false;
thread_local HostCall* current_call = nullptr;

constexpr auto patience_at_the_end = 10s;

void collect_the_rest(std::chrono::milliseconds patience) {
    for (Collector* collector : block_recorder->collectors()) {
        collector->flush(patience);
    }
}

void finish_at_exit() {
    if (getpid() != recorder_owner) {
        return;
    }
    collect_the_rest(patience_at_the_end);
    for (Collector* collector : block_recorder->collectors()) {
        collector->stop();
    }
}

/// Second to CUPTI, the Sanitizer API reports no error and then stays silent.
void check_for_silence() {
    if (getpid() != recorder_owner || saw_context) {
        return;
    }
    int devices = 0;
    driver().cuDeviceGetCount(&devices);
    for (CUdevice device = 0; device < devices; ++device) {
        unsigned flags = 0;
        int active = 0;
        if (driver().cuDevicePrimaryCtxGetState(device, &flags, &active) == CUDA_SUCCESS && active != 0) {
            writer().note(NoteCode::other_profiler);
        }
    }
}

template <typename Params>
LaunchRequest request_in(const void* params) {
    const auto& call = *static_cast<const Params*>(params);
    if constexpr (requires { call.config; }) {
        if (call.config == nullptr) {
            return {};
        }
        const CUlaunchConfig& config = *call.config;
        return {config.hStream, call.f, Dim3{config.gridDimX, config.gridDimY, config.gridDimZ}.count(),
                Dim3{config.blockDimX, config.blockDimY, config.blockDimZ}.count(),
                static_cast<int>(config.sharedMemBytes)};
    } else if constexpr (requires { call.f; }) {
        return {call.hStream, call.f, Dim3{call.gridDimX, call.gridDimY, call.gridDimZ}.count(),
                Dim3{call.blockDimX, call.blockDimY, call.blockDimZ}.count(),
                static_cast<int>(call.sharedMemBytes)};
    } else if constexpr (requires { call.hGraph; }) {
        return {.stream = call.hStream, .graph = call.hGraph};
    } else {
        return {.stream = call.hStream, .graph = call.hGraphExec};
    }
}

template <typename Params, bool per_thread_default_stream>
void on_launch_call(const Sanitizer_CallbackData& data) {
    if (data.callbackSite == SANITIZER_API_ENTER) {
        LaunchRequest request = request_in<Params>(data.functionParams);
        if (request.stream == nullptr && per_thread_default_stream) {
            request.stream = CU_STREAM_PER_THREAD;
        }
        current_call = new HostCall(block_recorder->begin_call(data.context, request));
        // Handlers run in reverse, and this must run before the CUDA runtime's destroys the context.
        static const int registered = std::atexit(finish_at_exit);
        (void)registered;
    } else if (const std::unique_ptr<HostCall> call{std::exchange(current_call, nullptr)}) {
        block_recorder->end_call(*call,
                                 *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS);
    }
}

/// Each function that instantiates or updates a graph takes that graph second.
void on_graph_call(const Sanitizer_CallbackData& data) {
    if (data.callbackSite == SANITIZER_API_ENTER) {
        block_recorder->prepare_graph(
            data.context,
            static_cast<const cuGraphInstantiateWithFlags_params*>(data.functionParams)->hGraph);
    }
}

template <bool on>
void on_profiler_call(const Sanitizer_CallbackData& data) {
    if (data.callbackSite == SANITIZER_API_ENTER) {
        block_recorder->kernels.set_profiling(on);
        writer().write(spool::Profiling{on, spool::host_now_ns()});
    }
}

/// Releasing a context seldom destroys it, so that waits only briefly for kernels that still run.
template <bool surely_ends>
void on_context_ending_call(const Sanitizer_CallbackData& data) {
    if (data.callbackSite == SANITIZER_API_ENTER && getpid() == recorder_owner) {
        collect_the_rest(surely_ends ? std::chrono::milliseconds(patience_at_the_end) : 200ms);
    }
}

struct DriverCallback {
    Sanitizer_CallbackId id;
    void (*handle)(const Sanitizer_CallbackData&);
};

constexpr DriverCallback driver_callbacks[] = {
    {SANITIZER_CBID_DRIVER_API_cuLaunchKernel, on_launch_call<cuLaunchKernel_params, false>},
    {SANITIZER_CBID_DRIVER_API_cuLaunchKernel_ptsz, on_launch_call<cuLaunchKernel_ptsz_params, true>},
    {SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx, on_launch_call<cuLaunchKernelEx_params, false>},
    {SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx_ptsz, on_launch_call<cuLaunchKernelEx_ptsz_params, true>},
    {SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel,
     on_launch_call<cuLaunchCooperativeKernel_params, false>},
    {SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel_ptsz,
     on_launch_call<cuLaunchCooperativeKernel_ptsz_params, true>},
    {SANITIZER_CBID_DRIVER_API_cuGraphLaunch, on_launch_call<cuGraphLaunch_params, false>},
    {SANITIZER_CBID_DRIVER_API_cuGraphLaunch_ptsz, on_launch_call<cuGraphLaunch_ptsz_params, true>},
    {SANITIZER_CBID_DRIVER_API_cuGraphInstantiate, on_graph_call},
    {SANITIZER_CBID_DRIVER_API_cuGraphInstantiate_v2, on_graph_call},
    {SANITIZER_CBID_DRIVER_API_cuGraphInstantiateWithFlags, on_graph_call},
    {SANITIZER_CBID_DRIVER_API_cuGraphInstantiateWithParams, on_graph_call},
    {SANITIZER_CBID_DRIVER_API_cuGraphInstantiateWithParams_ptsz, on_graph_call},
    {SANITIZER_CBID_DRIVER_API_cuGraphExecUpdate, on_graph_call},
    {SANITIZER_CBID_DRIVER_API_cuGraphExecUpdate_v2, on_graph_call},
    {SANITIZER_CBID_DRIVER_API_cuProfilerStart, on_profiler_call<true>},
    {SANITIZER_CBID_DRIVER_API_cuProfilerStop, on_profiler_call<false>},
    {SANITIZER_CBID_DRIVER_API_cuCtxDestroy, on_context_ending_call<true>},
    {SANITIZER_CBID_DRIVER_API_cuCtxDestroy_v2, on_context_ending_call<true>},
    {SANITIZER_CBID_DRIVER_API_cuDevicePrimaryCtxReset, on_context_ending_call<true>},
    {SANITIZER_CBID_DRIVER_API_cuDevicePrimaryCtxReset_v2, on_context_ending_call<true>},
    {SANITIZER_CBID_DRIVER_API_cuDevicePrimaryCtxRelease, on_context_ending_call<false>},
    {SANITIZER_CBID_DRIVER_API_cuDevicePrimaryCtxRelease_v2, on_context_ending_call<false>},
};

void on_resource(Sanitizer_CallbackId id, const void* data) {
    saw_context = true;
    const auto* module = static_cast<const Sanitizer_ResourceModuleData*>(data);
    if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED) {
        block_recorder->patcher.patch(module->context, module->module);
    } else if (id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
        block_recorder->kernels.forget(module->module);
        block_recorder->patcher.forget(module->module);
    } else if (id == SANITIZER_CBID_RESOURCE_STREAM_DESTROY_STARTING) {
        block_recorder->on_stream_destroy();
    } else if (id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING && getpid() == recorder_owner) {
        block_recorder->on_context_destroy(static_cast<const Sanitizer_ResourceContextData*>(data)->context);
    }
}

/// A launch by a function that is not listed above has no end that could be marked. It is logged as
/// unrecorded.
template <typename Work>
void within_call(const Work& work) {
    if (current_call != nullptr) {
        work(*current_call);
        return;
    }
    HostCall unlisted{.host_ns = spool::host_now_ns()};
    work(unlisted);
    block_recorder->log(unlisted);
}

void on_graphs(Sanitizer_CallbackId id, const void* data) {
    if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING) {
        block_recorder->on_graph_destroy(static_cast<const Sanitizer_GraphExecData*>(data)->graphExec);
    } else if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATING) {
        if (static_cast<const Sanitizer_GraphExecData*>(data)->isDeviceLaunch != 0) {
            writer().note(NoteCode::device_graphs_unrecorded);
        }
    } else if (const auto& node = *static_cast<const Sanitizer_GraphNodeLaunchData*>(data);
               node.nodeType == CU_GRAPH_NODE_TYPE_KERNEL && node.isGraphUpload == 0) {
        within_call([&](HostCall& call) { block_recorder->on_graph_node(call, node.launchData); });
    }
}

void dispatch(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data) {
    switch (domain) {
    case SANITIZER_CB_DOMAIN_DRIVER_API:
        for (const DriverCallback& callback : driver_callbacks) {
            if (callback.id == id) {
                callback.handle(*static_cast<const Sanitizer_CallbackData*>(data));
                break;
            }
        }
        break;
    case SANITIZER_CB_DOMAIN_LAUNCH:
        within_call([&](HostCall& call) {
            block_recorder->on_launch(call, *static_cast<const Sanitizer_LaunchData*>(data));
        });
        break;
    case SANITIZER_CB_DOMAIN_GRAPHS:
        on_graphs(id, data);
        break;
    case SANITIZER_CB_DOMAIN_RESOURCE:
        on_resource(id, data);
        break;
    default:
        // The program has waited for the GPU, and may be about to leave without running its exit handlers.
        for (Collector* collector : block_recorder->collectors()) {
            collector->wake();
        }
    }
}

void on_callback(void*, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data) {
    // Asking about a kernel can make the driver load the program's module, which must still be patched.
    const bool is_for_the_program = domain == SANITIZER_CB_DOMAIN_RESOURCE && !is_loading_own_code;
    if (is_own_call && !is_for_the_program) {
        return;
    }
    const FlagScope own_call(is_own_call);
    guarded([&] { dispatch(domain, id, data); });
}

} // namespace

void start_block_recording() {
    driver();
    block_recorder = new BlockRecorder;
    recorder_owner = getpid();
    Sanitizer_SubscriberHandle subscriber = nullptr;
    const SanitizerResult subscribed = sanitizer().sanitizerSubscribe(&subscriber, on_callback, nullptr);
    if (subscribed == SANITIZER_ERROR_MAX_LIMIT_REACHED) {
        throw std::runtime_error("Nothing was recorded: another profiler holds this process's GPU work. "
                                 "Run the program without it.");
    }
    check(subscribed, "starting (it needs a driver at least as new as itself)");
    const auto enable = [&](Sanitizer_CallbackDomain domain,
                            std::initializer_list<Sanitizer_CallbackId> ids) {
        for (const Sanitizer_CallbackId id : ids) {
            check(sanitizer().sanitizerEnableCallback(1, subscriber, domain, id), "starting");
        }
    };
    for (const DriverCallback& callback : driver_callbacks) {
        enable(SANITIZER_CB_DOMAIN_DRIVER_API, {callback.id});
    }
    enable(SANITIZER_CB_DOMAIN_LAUNCH, {SANITIZER_CBID_LAUNCH_BEGIN});
    enable(SANITIZER_CB_DOMAIN_GRAPHS,
           {SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN, SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATING,
            SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING});
    enable(SANITIZER_CB_DOMAIN_RESOURCE,
           {SANITIZER_CBID_RESOURCE_CONTEXT_CREATION_FINISHED,
            SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, SANITIZER_CBID_RESOURCE_MODULE_LOADED,
            SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING, SANITIZER_CBID_RESOURCE_STREAM_DESTROY_STARTING});
    enable(SANITIZER_CB_DOMAIN_SYNCHRONIZE,
           {SANITIZER_CBID_SYNCHRONIZE_STREAM_SYNCHRONIZED, SANITIZER_CBID_SYNCHRONIZE_CONTEXT_SYNCHRONIZED});
    std::atexit(check_for_silence);
}

} // namespace smscope::inject
