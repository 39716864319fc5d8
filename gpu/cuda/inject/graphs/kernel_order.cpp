#include "gpu/cuda/inject/graphs/kernel_order.h"

#include <queue>

#include <algorithm>
#include <ranges>
#include <set>

namespace smscope::inject {
namespace {

using VertexLists = std::vector<std::vector<size_t>>;

VertexLists successors_in(std::span<const GraphVertex> vertices) {
    VertexLists successors(vertices.size());
    for (size_t vertex = 0; vertex < vertices.size(); ++vertex) {
        for (const size_t predecessor : vertices[vertex].predecessors) {
            successors[predecessor].push_back(vertex);
        }
    }
    return successors;
}

std::vector<size_t> in_order_of_dependence(std::span<const GraphVertex> vertices,
                                           const VertexLists& successors) {
    std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
    std::vector<size_t> awaited(vertices.size());
    for (size_t vertex = 0; vertex < vertices.size(); ++vertex) {
        awaited[vertex] = vertices[vertex].predecessors.size();
        if (awaited[vertex] == 0) {
            ready.push(vertex);
        }
    }
    std::vector<size_t> order;
    while (!ready.empty()) {
        order.push_back(ready.top());
        ready.pop();
        for (const size_t successor : successors[order.back()]) {
            if (--awaited[successor] == 0) {
                ready.push(successor);
            }
        }
    }
    return order;
}

/// Branches are handed down the edges like batons. A vertex gives one to each successor and all that remain
/// to its last, so whoever holds a branch comes after everyone who held it before.
std::vector<int> branches_of(std::span<const GraphVertex> vertices, const VertexLists& successors,
                             std::span<const size_t> order) {
    std::vector<int> branches(vertices.size());
    std::vector<std::set<int>> held(vertices.size());
    std::vector<size_t> served(vertices.size());
    int branch_count = 0;
    for (const size_t vertex : order) {
        for (const size_t predecessor : vertices[vertex].predecessors) {
            std::set<int>& offered = held[predecessor];
            if (++served[predecessor] == successors[predecessor].size()) {
                held[vertex].merge(offered);
            } else if (!offered.empty() && held[vertex].empty()) {
                held[vertex].insert(offered.extract(offered.begin()));
            }
        }
        if (held[vertex].empty()) {
            held[vertex].insert(branch_count++);
        }
        branches[vertex] = *held[vertex].begin();
    }
    return branches;
}

/// At a join, which predecessor ends last is not known.
bool directly_follows_one(const GraphVertex& vertex) {
    return vertex.predecessors.size() == 1 && !vertex.may_start_early;
}

} // namespace

std::vector<OrderedKernel> order_kernels(std::span<const GraphVertex> vertices) {
    const VertexLists successors = successors_in(vertices);
    const std::vector<size_t> order = in_order_of_dependence(vertices, successors);
    const std::vector<int> branches = branches_of(vertices, successors, order);

    // For each vertex: what it is to those beside it. One that takes no time passes its own neighbour on.
    std::vector<Neighbour> seen_as(vertices.size());
    std::vector<OrderedKernel> kernels;
    for (const size_t vertex : order) {
        Neighbour previous{.is_graph_edge = vertices[vertex].predecessors.empty()};
        if (directly_follows_one(vertices[vertex])) {
            previous = seen_as[vertices[vertex].predecessors.front()];
        }
        if (vertices[vertex].is_kernel) {
            seen_as[vertex] = {.kernel = kernels.size()};
            kernels.push_back({.vertex = vertex, .branch = branches[vertex], .previous = previous});
        } else if (vertices[vertex].takes_no_time) {
            seen_as[vertex] = previous;
        }
    }

    const bool has_one_end = std::ranges::count(successors, std::vector<size_t>()) == 1;
    auto kernel = kernels.rbegin();
    for (const size_t vertex : std::views::reverse(order)) {
        Neighbour next{.is_graph_edge = has_one_end && successors[vertex].empty()};
        for (const size_t successor : successors[vertex]) {
            if (next == Neighbour{} && directly_follows_one(vertices[successor])) {
                next = seen_as[successor];
            }
        }
        if (vertices[vertex].is_kernel) {
            (kernel++)->next = next;
        } else if (vertices[vertex].takes_no_time) {
            seen_as[vertex] = next;
        }
    }
    return kernels;
}

} // namespace smscope::inject
