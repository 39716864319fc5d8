#include "gpu/cuda/inject/twins/graph_list.h"

namespace smscope::inject {

template <typename Predicate>
GraphList::Graphs GraphList::those(const Predicate& predicate) const {
    Graphs graphs;
    for (const auto& [handle, entry] : entries_) {
        if (predicate(entry)) {
            graphs.push_back(entry.graph);
        }
    }
    return graphs;
}

void GraphList::add(CUgraphExec handle, std::shared_ptr<TwinGraph> graph, CUgraph made_from,
                    std::set<CUgraphNode> template_nodes) {
    const std::lock_guard lock(mutex_);
    entries_[handle] = {std::move(graph), made_from, std::move(template_nodes)};
}

CUgraph GraphList::remove(CUgraphExec handle) {
    const std::lock_guard lock(mutex_);
    const auto removed = entries_.extract(handle);
    if (!removed) {
        return nullptr;
    }
    CUgraph made_from = removed.mapped().made_from;
    const bool is_needed = !those([&](const Entry& entry) { return entry.made_from == made_from; }).empty();
    return !is_needed && adopted_.erase(made_from) > 0 ? made_from : nullptr;
}

void GraphList::remove_all_in(CUcontext context) {
    const std::lock_guard lock(mutex_);
    std::erase_if(entries_, [&](const auto& entry) {
        if (entry.second.graph->context().handle != context) {
            return false;
        }
        adopted_.erase(entry.second.made_from);
        return true;
    });
}

std::shared_ptr<TwinGraph> GraphList::find(CUgraphExec handle) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    return found != entries_.end() ? found->second.graph : nullptr;
}

GraphList::Graphs GraphList::all() {
    const std::lock_guard lock(mutex_);
    return those([](const Entry&) { return true; });
}

GraphList::Graphs GraphList::made_with_node(CUgraphNode node) {
    const std::lock_guard lock(mutex_);
    return those([&](const Entry& entry) { return entry.template_nodes.contains(node); });
}

bool GraphList::adopt(CUgraph graph) {
    const std::lock_guard lock(mutex_);
    if (those([&](const Entry& entry) { return entry.made_from == graph; }).empty()) {
        return false;
    }
    adopted_.insert(graph);
    return true;
}

GraphList::Graphs GraphList::disown(CUgraph graph) {
    const std::lock_guard lock(mutex_);
    adopted_.erase(graph);
    return those([&](const Entry& entry) { return entry.made_from == graph; });
}

} // namespace smscope::inject
