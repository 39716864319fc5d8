#include "gpu/cuda/twin/code/sites.h"

#include "gpu/cuda/twin/code/operations.h"

#include <algorithm>

namespace smscope::twin {
namespace {

/// A shorter loop that stores nothing is taken for a wait or a piece of set-up, whose passes are not turns.
constexpr std::size_t shortest_working_loop = 48;

bool does_work(const Code& code, const Loop& loop) {
    std::size_t length = 0;
    for (const Run& run : loop.body) {
        length += run.end - run.begin;
        for (Position at = run.begin; at < run.end; ++at) {
            const unsigned operation = operation_of(code[at]);
            if (operation == op::store_global || operation == op::wide_store_global ||
                operation == op::store_generic) {
                return true;
            }
        }
    }
    return length >= shortest_working_loop;
}

/// The first instruction of a run that can move into a stub.
std::optional<Position> first_movable(const Architecture& architecture, const Code& code, Run run,
                                      const std::set<Position>& pinned) {
    std::optional<Position> found;
    for (Position at = run.begin; at < run.end; ++at) {
        if (operation_of(code[at]) == op::end_collective) {
            return std::nullopt; // Lanes of several paths run this together, so nothing may branch.
        }
        const Kind kind = kind_of(architecture, code[at]);
        const bool movable =
            kind == Kind::arithmetic || kind == Kind::uniform || kind == Kind::load || kind == Kind::store;
        if (!found && movable && !pinned.contains(at)) {
            found = at;
        }
    }
    return found;
}

} // namespace

SitePlan plan_sites(const Architecture& architecture, const Code& code, const FlowHints& hints,
                    const std::set<Position>& pinned) {
    SitePlan plan;
    const auto add_site = [&](IntervalKind kind, Position at, std::vector<Run> runs) {
        plan.sites.push_back({.kind = kind, .code_offset = at * instruction_bytes});
        plan.site_code.push_back(std::move(runs));
        return static_cast<std::uint32_t>(plan.sites.size() - 1);
    };

    for (Loop& loop : outermost_loops(architecture, code, hints)) {
        if (!does_work(code, loop)) {
            continue;
        }
        const std::optional<Position> head = first_movable(architecture, code, loop.heads.front(), pinned);
        if (!head || loop.heads.size() > 1 || plan.sites.size() == most_sites) {
            ++plan.left_out;
            continue;
        }
        const std::uint32_t site =
            add_site(IntervalKind::turn, loop.heads.front().begin, std::move(loop.body));
        plan.detours[*head].before = {Event::turn_begins, site};
        // Where this stamp is missing, the last turn lasts until the next loop or the warp's end.
        for (const Run& run : loop.after) {
            if (const std::optional<Position> end = first_movable(architecture, code, run, pinned)) {
                plan.detours[*end].before = {Event::loop_ends, site};
            }
        }
    }

    for (Position at = 0; at < code.size(); ++at) {
        if (operation_of(code[at]) != op::wait_for_dependency) {
            continue;
        }
        if (pinned.contains(at) || plan.sites.size() == most_sites) {
            ++plan.left_out;
            continue;
        }
        const std::uint32_t site = add_site(IntervalKind::dependency_wait, at, {{at, at + 1}});
        plan.detours[at] = {.before = InnerStamp{Event::wait_begins, site},
                            .after = InnerStamp{Event::wait_ends, site}};
    }
    return plan;
}

} // namespace smscope::twin
