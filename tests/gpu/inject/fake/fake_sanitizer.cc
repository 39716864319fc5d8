// The fake driver's Sanitizer API: its callbacks, and what the hooks write in a patched kernel.

#include "gpu/cuda/inject/exchange/hook_records.h"
#include "gpu/cuda/inject/sanitizer/sanitizer.h"
#include "tests/gpu/inject/fake/fake_driver.h"
#include "tests/gpu/inject/fake/fake_kernels.h"

#include <cstring>
#include <set>

namespace smscope::fake {
namespace {

using HookWord = unsigned long long;

/// What the latest launch that this thread announced was handed.
thread_local HookWord handed_over = 0;

hooks::Target target_in(HookWord argument) {
    return static_cast<hooks::Target>(argument & 3);
}

size_t size_in(HookWord argument) {
    return size_t{1} << (argument >> hooks::size_shift & 63);
}

template <typename Item>
Item* items_at(HookWord argument) {
    return reinterpret_cast<Item*>(argument & hooks::address_mask);
}

/// A graph's node finds its own argument in the table that the shared one leads to.
HookWord argument_of_grid(HookWord argument, HookWord grid_id) {
    if (target_in(argument) != hooks::Target::table) {
        return argument;
    }
    if ((argument & hooks::through_cell) != 0) {
        argument = items_at<HookWord>(argument)[argument >> hooks::grid_id_shift];
    }
    for (HookWord at = grid_id; size_in(argument) > 1; ++at) {
        const hooks::NodeEntry entry = items_at<hooks::NodeEntry>(argument)[at % size_in(argument)];
        if (entry.key == 0 || entry.key == grid_id + 1) {
            return entry.argument;
        }
    }
    return hooks::record_nothing;
}

void write_hook_records(HookWord argument, unsigned blocks) {
    if (target_in(argument) == hooks::Target::table) {
        return;
    }
    const auto start_ns = static_cast<HookWord>(gpu_now_ns());
    const HookWord end_ns = start_ns + warp_ns;
    const unsigned written = target_in(argument) == hooks::Target::first_block ? 1 : blocks;
    for (unsigned block = 0; block < written; ++block) {
        const hooks::BlockRecord record{.start = start_ns << hooks::timer_shift | block % 132
                                                                                      << hooks::slot_bits,
                                        .start_clock = 2 * start_ns,
                                        .end_timer = end_ns,
                                        .end_clock = 2 * end_ns};
        std::memcpy(items_at<HookWord>(argument) + block * size_in(argument), &record,
                    size_in(argument) * sizeof(HookWord));
    }
}

class SanitizerSubscriber final : public Subscriber {
public:
    void on_call(const CallNews& news) override {
        const Sanitizer_CallbackData call{.callbackSite =
                                              news.has_returned ? SANITIZER_API_EXIT : SANITIZER_API_ENTER,
                                          .functionName = news.name,
                                          .functionParams = news.arguments,
                                          .functionReturnValue = news.result,
                                          .context = current_context()};
        call_back(SANITIZER_CB_DOMAIN_DRIVER_API, news.id, &call);
    }

    void on_module(CUmodule module, bool is_loaded) override {
        const Sanitizer_ResourceModuleData code{.context = module->context,
                                                .module = module,
                                                .cubinSize = module->image.size(),
                                                .pCubin = module->image.data()};
        call_back(SANITIZER_CB_DOMAIN_RESOURCE,
                  is_loaded ? SANITIZER_CBID_RESOURCE_MODULE_LOADED
                            : SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                  &code);
    }

    void on_context_ending(CUcontext context) override {
        const Sanitizer_ResourceContextData resource{.context = context};
        call_back(SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &resource);
    }

    void before_kernels(const std::vector<KernelRun>& kernels, CUgraphExec graph) override {
        // Every node of a graph is announced before the first one runs.
        const HookWord first_grid_id = next_grid_id_.fetch_add(kernels.size());
        for (size_t at = 0; at < kernels.size(); ++at) {
            announce(kernels[at], first_grid_id + at, graph);
        }
        for (size_t at = 0; at < kernels.size(); ++at) {
            if (kernels[at].function->module->is_patched) {
                write_hook_records(argument_of_grid(handed_over, first_grid_id + at), kernels[at].blocks);
            }
        }
    }

    Sanitizer_CallbackFunc callback = nullptr;
    std::set<std::pair<Sanitizer_CallbackDomain, unsigned>> enabled;

private:
    void call_back(Sanitizer_CallbackDomain domain, unsigned id, const void* data) const {
        if (enabled.contains({domain, id})) {
            callback(nullptr, domain, id, data);
        }
    }

    void announce(const KernelRun& kernel, HookWord grid_id, CUgraphExec graph) const {
        const Sanitizer_LaunchData launch{.context = current_context(),
                                          .module = kernel.function->module,
                                          .function = kernel.function,
                                          .functionName = kernel.function->name.c_str(),
                                          .gridDim_x = kernel.blocks,
                                          .gridDim_y = 1,
                                          .gridDim_z = 1,
                                          .blockDim_x = kernel.threads,
                                          .blockDim_y = 1,
                                          .blockDim_z = 1,
                                          .gridId = grid_id};
        if (graph == nullptr) {
            call_back(SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN, &launch);
            return;
        }
        Sanitizer_GraphNodeLaunchData node{.graphExec = graph, .nodeType = CU_GRAPH_NODE_TYPE_KERNEL};
        node.launchData = launch;
        call_back(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN, &node);
    }

    std::atomic<HookWord> next_grid_id_ = 1;
};

/// Never destroyed, since the recorder calls the driver as the process leaves.
SanitizerSubscriber& sanitizer_subscriber() {
    static auto* const one = new SanitizerSubscriber;
    return *one;
}

} // namespace
} // namespace smscope::fake

using namespace smscope::fake;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
SanitizerResult sanitizerSubscribe(Sanitizer_SubscriberHandle*, Sanitizer_CallbackFunc callback, void*) {
    sanitizer_subscriber().callback = callback;
    subscribe(sanitizer_subscriber());
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerEnableCallback(uint32_t, Sanitizer_SubscriberHandle, Sanitizer_CallbackDomain domain,
                                        Sanitizer_CallbackId id) {
    sanitizer_subscriber().enabled.emplace(domain, id);
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerPatchModule(CUmodule module) {
    module->is_patched = true;
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerSetLaunchCallbackData(Sanitizer_LaunchHandle, CUfunction, Sanitizer_StreamHandle,
                                               const void* argument) {
    handed_over = reinterpret_cast<HookWord>(argument);
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerMemcpyHostToDeviceAsync(void* target, void* source, size_t bytes,
                                                 Sanitizer_StreamHandle) {
    std::memcpy(target, source, bytes);
    return SANITIZER_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
