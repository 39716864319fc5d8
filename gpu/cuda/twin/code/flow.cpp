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
    bool leaves = false; ///< The kernel, or the function.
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
        next.leaves = true;
        next.falls_through = !instruction.is_unconditional();
    }
    return next;
}

constexpr std::size_t unreachable = std::numeric_limits<std::size_t>::max();

using Nodes = std::vector<std::size_t>;

struct FlowNode {
    Run run;
    bool leaves = false;
    Nodes next;
    Nodes previous; ///< Only those that can be reached.
    std::size_t component = unreachable;
};
using FlowGraph = std::vector<FlowNode>;

FlowGraph build_graph(const Architecture& architecture, const Code& code, const FlowHints& hints) {
    std::set<Position> starts{0, static_cast<Position>(code.size())};
    for (Position at = 0; at < code.size(); ++at) {
        const Successors next = successors_of(architecture, code, at, hints);
        starts.insert(next.targets.begin(), next.targets.end());
        if (!next.targets.empty() || !next.falls_through || next.leaves) {
            starts.insert(at + 1);
        }
    }

    const std::vector<Position> edges(starts.begin(), starts.end());
    FlowGraph graph(edges.size() - 1);
    for (std::size_t node = 0; node < graph.size(); ++node) {
        graph[node].run = {edges[node], edges[node + 1]};
        const Successors next = successors_of(architecture, code, edges[node + 1] - 1, hints);
        graph[node].leaves = next.leaves;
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
std::vector<Nodes> find_components(FlowGraph& graph) {
    Nodes finished;
    std::vector<std::size_t> edges_followed(graph.size());
    std::vector<bool> seen(graph.size());
    seen[0] = true;
    for (Nodes path{0}; !path.empty();) {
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

    std::vector<Nodes> components;
    std::ranges::reverse(finished);
    for (const std::size_t root : finished) {
        if (graph[root].component != unreachable) {
            continue;
        }
        Nodes members{root};
        graph[root].component = components.size();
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

class LoopFinder {
public:
    explicit LoopFinder(FlowGraph graph) : graph_(std::move(graph)), components_(find_components(graph_)) {}

    [[nodiscard]] std::vector<Loop> loops() const {
        std::vector<Loop> found;
        for (const Nodes& members : components_) {
            if (in_a_loop(members.front())) {
                found.push_back(describe_loop(members));
            }
        }
        std::ranges::sort(found, {}, [](const Loop& loop) { return loop.body.front().begin; });
        return found;
    }

private:
    [[nodiscard]] bool in_a_loop(std::size_t node) const {
        return components_[graph_[node].component].size() > 1 ||
               std::ranges::count(graph_[node].next, node) > 0;
    }

    /// Whether a path leads from `start` back to it, without passing any of `avoided`.
    [[nodiscard]] bool comes_back(std::size_t start, std::set<std::size_t> avoided) const {
        for (Nodes open{start}; !open.empty();) {
            const std::size_t node = open.back();
            open.pop_back();
            for (const std::size_t next : graph_[node].next) {
                if (next == start) {
                    return true;
                }
                if (graph_[next].component == graph_[start].component && avoided.insert(next).second) {
                    open.push_back(next);
                }
            }
        }
        return false;
    }

    [[nodiscard]] std::optional<Run> test_of_every_turn(const std::set<std::size_t>& tests) const {
        constexpr std::size_t most_tests = 16; // The search takes their square.
        for (const std::size_t test : tests) {
            const auto bypasses = [&](std::size_t other) {
                return other != test && comes_back(other, {test});
            };
            if (tests.size() <= most_tests && std::ranges::none_of(tests, bypasses)) {
                return graph_[test].run;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] Loop describe_loop(const Nodes& members) const {
        Loop loop;
        std::set<std::size_t> entries;
        std::set<std::size_t> tests;
        const auto look_outside = [&](std::size_t node, const Nodes& neighbours, std::vector<Run>& runs) {
            bool any = false;
            for (const std::size_t other : neighbours) {
                any |= graph_[other].component != graph_[node].component;
                if (!in_a_loop(other)) {
                    runs.push_back(graph_[other].run);
                }
            }
            return any;
        };
        for (const std::size_t node : members) {
            loop.body.push_back(graph_[node].run);
            if (look_outside(node, graph_[node].previous, loop.before) || node == 0) {
                entries.insert(node);
            }
            if (look_outside(node, graph_[node].next, loop.after) || graph_[node].leaves) {
                tests.insert(node);
            }
        }

        const std::size_t entry = *entries.begin();
        if (entries.size() == 1 && (tests.empty() || tests.contains(entry) || !comes_back(entry, tests))) {
            loop.head = graph_[entry].run;
        }
        loop.test = test_of_every_turn(tests);
        return loop;
    }

    FlowGraph graph_;
    std::vector<Nodes> components_;
};

} // namespace

std::vector<Loop> outermost_loops(const Architecture& architecture, const Code& code,
                                  const FlowHints& hints) {
    return LoopFinder(build_graph(architecture, code, hints)).loops();
}

} // namespace smscope::twin
