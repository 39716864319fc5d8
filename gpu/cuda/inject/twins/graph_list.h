#pragma once

#include "gpu/cuda/inject/twins/twin_graph.h"

namespace smscope::inject {

/// The process's executable graphs, and the templates that they were made from. Thread-safe, and calls no
/// CUDA function.
class GraphList {
public:
    using Graphs = std::vector<std::shared_ptr<TwinGraph>>;

    void add(CUgraphExec handle, std::shared_ptr<TwinGraph> graph, CUgraph made_from,
             std::set<CUgraphNode> template_nodes);
    /// Returns its template if we had adopted that and nothing else needs it, for the caller to destroy.
    CUgraph remove(CUgraphExec handle);
    void remove_all_in(CUcontext context);

    std::shared_ptr<TwinGraph> find(CUgraphExec handle);
    Graphs all();
    Graphs made_with_node(CUgraphNode node);

    /// Takes over a template that the program is done with. Returns false if nothing needs it.
    bool adopt(CUgraph graph);
    /// Undoes that, and returns the graphs that needed it.
    Graphs disown(CUgraph graph);

private:
    struct Entry {
        std::shared_ptr<TwinGraph> graph;
        CUgraph made_from = nullptr;
        std::set<CUgraphNode> template_nodes;
    };

    template <typename Predicate>
    Graphs those(const Predicate& predicate) const;

    std::mutex mutex_;
    std::unordered_map<CUgraphExec, Entry> entries_;
    std::set<CUgraph> adopted_;
};

} // namespace smscope::inject
