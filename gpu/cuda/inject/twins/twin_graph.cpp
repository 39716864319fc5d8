#include "gpu/cuda/inject/twins/twin_graph.h"

#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/selection.h"

#include <algorithm>

namespace smscope::inject {
namespace {

CUresult set_in_template(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS& parameters) {
    return driver().cuGraphKernelNodeSetParams(node, &parameters);
}

/// In a chain, an update can pair the kernels in only one way.
bool is_one_chain(const std::vector<std::unique_ptr<TwinNode>>& nodes) {
    return std::ranges::all_of(nodes, [](const auto& node) { return node->order.branch == 0; });
}

} // namespace

TwinGraph::TwinGraph(TwinContext& context, const GraphContents& contents) : context_(context) {
    for (const GraphKernel& kernel : contents.kernels) {
        nodes_.push_back(std::make_unique<TwinNode>(context, kernel));
    }
}

void TwinGraph::before_instantiation(const std::function<bool(CUgraphNode)>& may_change) {
    if (immortal<Selection>().is_spent()) {
        return;
    }
    const auto matching = std::ranges::count_if(nodes_, &TwinNode::matches_filter);
    for (const auto& node : nodes_) {
        // A graph may never be launched, so half of the slots are left for those that are.
        if (node->matches_filter() && may_change(node->identity.handle) && context_.slots.has_headroom()) {
            node->run_twin(set_in_template, matching);
        }
    }
}

void TwinGraph::after_instantiation(CUgraphExec graph) {
    graph_ = graph;
    for (const auto& node : nodes_) {
        if (node->slot()) {
            guarded([&] { check(node->set_original(set_in_template), "restoring a graph"); });
        }
    }
}

TwinNode* TwinGraph::node_with(CUgraphNode handle) {
    const auto found =
        std::ranges::find_if(nodes_, [&](const auto& node) { return node->identity.handle == handle; });
    return found != nodes_.end() ? found->get() : nullptr;
}

void TwinGraph::on_kernel_set(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS& parameters) {
    plan_.reset();
    TwinNode* changed = node_with(node);
    if (changed != nullptr) {
        changed->take_parameters(parameters);
    } else {
        // It replaces some node whose handle we do not know. If that has a twin, its records will stay empty.
        GraphKernel kernel = read_kernel_node(node);
        kernel.parameters = parameters;
        changed = nodes_.emplace_back(std::make_unique<TwinNode>(context_, kernel)).get();
        changed->identity.enclosing.reset();
    }
    if (is_frozen_) {
        changed->freeze();
    }
}

void TwinGraph::on_child_graph_set(CUgraphNode node, CUgraph child) {
    plan_.reset();
    std::vector<std::unique_ptr<TwinNode>*> replaced;
    for (auto& ours : nodes_) {
        const auto& enclosing = ours->identity.enclosing;
        const bool is_inside = enclosing && std::ranges::count(*enclosing, node) > 0;
        if (is_inside) {
            replaced.push_back(&ours);
        }
        if (is_inside || !enclosing) {
            ours->freeze();
        }
    }
    Nodes added = twin_and_apply(child, [&](CUgraph twinned) {
        return driver().cuGraphExecChildGraphNodeSetParams(graph_, node, twinned);
    });
    // The driver accepts only a graph of the same form, so each kernel takes over the place of another.
    const bool takes_places = added.size() == replaced.size();
    const bool knows_which = is_one_chain(added);
    for (size_t at = 0; at < added.size(); ++at) {
        if (takes_places) {
            const NodeIdentity& before = (*replaced[at])->identity;
            added[at]->order = (*replaced[at])->order;
            added[at]->identity = knows_which ? before : NodeIdentity{.enclosing = before.enclosing};
            *replaced[at] = std::move(added[at]);
        } else {
            added[at]->order = {};
            added[at]->identity.enclosing = {node};
            nodes_.push_back(std::move(added[at]));
        }
    }
}

void TwinGraph::on_graph_set(CUgraph graph) {
    plan_.reset();
    std::vector<NodeIdentity> identities;
    for (const auto& node : std::exchange(nodes_, {})) {
        identities.push_back(node->identity);
    }
    nodes_ = twin_and_apply(graph, [&](CUgraph twinned) {
        CUgraphExecUpdateResultInfo outcome{};
        return driver().cuGraphExecUpdate(graph_, twinned, &outcome);
    });
    if (nodes_.size() == identities.size() && is_one_chain(nodes_)) {
        for (size_t at = 0; at < nodes_.size(); ++at) {
            nodes_[at]->identity = identities[at];
        }
    }
}

// Which of our nodes each of the source's went to is the driver's secret, so they cannot be set one by one.
// The update is repeated instead, from a copy of the source with twins in it, and the twins then stay.
TwinGraph::Nodes TwinGraph::twin_and_apply(CUgraph source, const std::function<CUresult(CUgraph)>& apply) {
    const auto frozen_nodes_of = [&](CUgraph graph, bool with_twins) {
        Nodes nodes;
        const GraphContents contents = read_graph(graph);
        for (const GraphKernel& kernel : contents.kernels) {
            TwinNode& node = *nodes.emplace_back(std::make_unique<TwinNode>(context_, kernel));
            if (with_twins && node.matches_filter()) {
                node.run_twin(set_in_template, std::ssize(contents.kernels));
            }
            node.freeze();
            node.identity = {};
        }
        return nodes;
    };
    CUgraph copy = nullptr;
    const bool wants_twins = has_room_for_blocks_ && !immortal<Selection>().is_spent();
    if (wants_twins && driver().cuGraphClone(&copy, source) == CUDA_SUCCESS) {
        const std::unique_ptr<CUgraph_st, CUresult (*)(CUgraph)> owner(copy, driver().cuGraphDestroy);
        Nodes nodes = frozen_nodes_of(copy, true);
        if (apply(copy) == CUDA_SUCCESS) {
            return nodes;
        }
        // In case the driver got halfway.
        check(apply(source), "updating a graph");
    }
    return frozen_nodes_of(source, false);
}

void TwinGraph::on_node_enabled(CUgraphNode node, bool is_enabled) {
    if (TwinNode* known = node_with(node)) {
        known->identity.is_enabled = is_enabled;
        plan_.reset();
    }
}

void TwinGraph::freeze() {
    is_frozen_ = true;
    for (const auto& node : nodes_) {
        node->freeze();
    }
}

} // namespace smscope::inject
