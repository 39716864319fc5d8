#include "gpu/cuda/inject/twins/instantiation.h"

#include "gpu/cuda/inject/session/session.h"
#include "gpu/cuda/inject/twins/graph_list.h"

#include <unordered_set>

namespace smscope::inject {
namespace {

/// Nodes whose parameters the program has read. It was given pointers into them, which setting the node's
/// parameters would leave dangling.
class NodesRead {
public:
    void add(CUgraphNode node) {
        const std::lock_guard lock(mutex_);
        nodes_.insert(node);
    }

    bool contains(CUgraphNode node) {
        const std::lock_guard lock(mutex_);
        return nodes_.contains(node);
    }

private:
    std::mutex mutex_;
    std::unordered_set<CUgraphNode> nodes_;
};

/// Every function that reads a node's parameters takes the node first.
void on_read_node(const DriverCall& call) {
    immortal<NodesRead>().add(call.as<cuGraphKernelNodeGetParams_v2_params>().hNode);
}

void on_newer_read(const DriverCall& call) {
    if (call.name != nullptr && std::string_view(call.name).find("NodeGetParams") != std::string_view::npos) {
        on_read_node(call);
    }
}

bool is_for_device_launch(const DriverCall& call) {
    std::uint64_t flags = 0;
    if (call.id == SMSCOPE_CALL(cuGraphInstantiateWithFlags)) {
        flags = call.as<cuGraphInstantiateWithFlags_params>().flags;
    } else if (call.id == SMSCOPE_CALL(cuGraphInstantiateWithParams) ||
               call.id == SMSCOPE_CALL(cuGraphInstantiateWithParams_ptsz)) {
        const auto* parameters = call.as<cuGraphInstantiateWithParams_params>().instantiateParams;
        flags = parameters != nullptr ? parameters->flags : 0;
    }
    return (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0;
}

/// One thread's call, from its entry to its return.
struct Instantiation {
    std::shared_ptr<TwinGraph> graph;
    std::set<CUgraphNode> template_nodes;
};

void enter_instantiation(const DriverCall& call, CUgraph made_from, Instantiation& made) {
    if (is_for_device_launch(call)) {
        writer().note(NoteCode::device_graphs_unrecorded);
        return;
    }
    TwinContext* context = twin_context_of(call.context);
    if (context == nullptr || made_from == nullptr) {
        return;
    }
    GraphContents contents = read_graph(made_from);
    if (contents.has_conditional_node) {
        writer().note(NoteCode::conditional_node_unrecorded);
    }
    const std::lock_guard lock(context->mutex);
    made = {std::make_shared<TwinGraph>(*context, contents), std::move(contents.nodes)};
    made.graph->before_instantiation([](CUgraphNode node) { return !immortal<NodesRead>().contains(node); });
}

void on_instantiate(const DriverCall& call) {
    // Never destroyed, since a thread may call while its other variables are.
    thread_local auto* const under_way = new Instantiation;
    const auto& arguments = call.as<cuGraphInstantiateWithFlags_params>();
    const PauseScope pause;
    if (call.is_entry()) {
        enter_instantiation(call, arguments.hGraph, *under_way);
        return;
    }
    Instantiation made = std::exchange(*under_way, {});
    if (!made.graph) {
        return;
    }
    CUgraphExec handle = call.has_succeeded() ? *arguments.phGraphExec : nullptr;
    std::unique_lock lock(made.graph->context().mutex);
    made.graph->after_instantiation(handle);
    lock.unlock();
    if (handle != nullptr) {
        immortal<GraphList>().add(handle, made.graph, arguments.hGraph, std::move(made.template_nodes));
    }
}

} // namespace

void watch_instantiation() {
    on_instantiate_calls(on_instantiate);
    listener().on({SMSCOPE_CALL(cuGraphKernelNodeGetParams), SMSCOPE_CALL(cuGraphKernelNodeGetParams_v2)},
                  on_read_node);
    listener().on_each_between(Listener::first_unknown_id, Listener::id_limit, on_newer_read);
}

} // namespace smscope::inject
