// The outermost loops are the strongly connected components of the graph of runs. Their code need not lie
// together: the compiler moves a wait's retries out of line.

#include "gpu/cuda/twin/code/flow.h"

#include "gpu/cuda/twin/code/operations.h"

#include <algorithm>
#include <limits>

namespace smscope::twin {
namespace {

struct Successors {
    std::vector<Position> targets;
    bool falls_through = true;
};

Successors successors_of(const Architecture& architecture, const Code& code, Position at,
                         const FlowHints& hints) {
    const Instruction instruction = code[at];
    const unsigned operation = operation_of(instruction);
    const bool relative = instruction.get(field::form) == immediate_form;
    Successors next;
    if (operation == op::branch || (operation == op::call && relative)) {
        const std::int64_t target = branch_target(architecture, instruction, at);
        if (target < 0 || target >= std::ssize(code) ||
            (operation == op::call && hints.functions.contains(target))) {
            return next;
        }
        next.targets.push_back(target);
        next.falls_through =
            !instruction.is_unconditional() || !relative || instruction.get(field::branch_mode) != 0;
    } else if (operation == op::indirect_branch || operation == op::uniform_indirect_branch) {
        if (const auto table = hints.indirect_targets.find(at); table != hints.indirect_targets.end()) {
            next.targets = table->second;
        }
        next.falls_through = !instruction.is_unconditional();
    } else if (operation == op::exit || operation == op::ret) {
        next.falls_through = !instruction.is_unconditional();
    }
    return next;
}

constexpr std::size_t unreachable = std::numeric_limits<std::size_t>::max();

struct FlowNode {
    Run run;
    std::vector<std::size_t> next;
    std::vector<std::size_t> previous; ///< Only those that can be reached.
    std::size_t component = unreachable;
};
using FlowGraph = std::vector<FlowNode>;

FlowGraph build_graph(const Architecture& architecture, const Code& code, const FlowHints& hints) {
    std::set<Position> starts{0, static_cast<Position>(code.size())};
    for (Position at = 0; at < code.size(); ++at) {
        const Successors next = successors_of(architecture, code, at, hints);
        starts.insert(next.targets.begin(), next.targets.end());
        if (!next.targets.empty() || !next.falls_through) {
            starts.insert(at + 1);
        }
    }

    const std::vector<Position> edges(starts.begin(), starts.end());
    FlowGraph graph(edges.size() - 1);
    for (std::size_t node = 0; node < graph.size(); ++node) {
        graph[node].run = {edges[node], edges[node + 1]};
        const Successors next = successors_of(architecture, code, edges[node + 1] - 1, hints);
        for (const Position target : next.targets) {
            graph[node].next.push_back(std::ranges::lower_bound(edges, target) - edges.begin());
        }
        if (next.falls_through && node + 1 < graph.size()) {
            graph[node].next.push_back(node + 1);
        }
    }
    return graph;
}

/// Kosaraju's algorithm, on what the entry reaches. Returns the nodes of each component.
std::vector<std::vector<std::size_t>> find_components(FlowGraph& graph) {
    std::vector<std::size_t> finished;
    std::vector<std::size_t> edges_followed(graph.size());
    std::vector<bool> seen(graph.size());
    seen[0] = true;
    for (std::vector<std::size_t> path{0}; !path.empty();) {
        const std::size_t node = path.back();
        if (edges_followed[node] == graph[node].next.size()) {
            finished.push_back(node);
            path.pop_back();
            continue;
        }
        const std::size_t next = graph[node].next[edges_followed[node]++];
        graph[next].previous.push_back(node);
        if (!seen[next]) {
            seen[next] = true;
            path.push_back(next);
        }
    }

    std::vector<std::vector<std::size_t>> components;
    for (auto root = finished.rbegin(); root != finished.rend(); ++root) {
        if (graph[*root].component != unreachable) {
            continue;
        }
        std::vector<std::size_t> members{*root};
        graph[*root].component = components.size();
        for (std::size_t done = 0; done < members.size(); ++done) {
            for (const std::size_t previous : graph[members[done]].previous) {
                if (graph[previous].component == unreachable) {
                    graph[previous].component = components.size();
                    members.push_back(previous);
                }
            }
        }
        std::ranges::sort(members);
        components.push_back(std::move(members));
    }
    return components;
}

bool leads_to(const FlowNode& from, std::size_t to) {
    return std::ranges::find(from.next, to) != from.next.end();
}

} // namespace

std::vector<Loop> outermost_loops(const Architecture& architecture, const Code& code,
                                  const FlowHints& hints) {
    FlowGraph graph = build_graph(architecture, code, hints);
    const std::vector<std::vector<std::size_t>> components = find_components(graph);
    const auto in_a_loop = [&](std::size_t node) {
        return components[graph[node].component].size() > 1 || leads_to(graph[node], node);
    };

    std::vector<Loop> loops;
    for (const std::vector<std::size_t>& members : components) {
        if (!in_a_loop(members.front())) {
            continue;
        }
        const auto outside = [&](std::size_t node) {
            return graph[node].component != graph[members[0]].component;
        };
        Loop& loop = loops.emplace_back();
        std::set<std::size_t> after;
        for (const std::size_t node : members) {
            loop.body.push_back(graph[node].run);
            if (node == 0 || std::ranges::any_of(graph[node].previous, outside)) {
                // A turn may open with an inner loop, such as a wait, whose passes are no turns.
                const bool spins = leads_to(graph[node], node) && node + 1 < graph.size() &&
                                   leads_to(graph[node], node + 1) && !outside(node + 1);
                loop.heads.push_back(graph[spins ? node + 1 : node].run);
            }
            for (const std::size_t next : graph[node].next) {
                if (!in_a_loop(next) && after.insert(next).second) {
                    loop.after.push_back(graph[next].run);
                }
            }
        }
    }
    std::ranges::sort(loops, {}, [](const Loop& loop) { return loop.heads.front().begin; });
    return loops;
}

} // namespace smscope::twin
