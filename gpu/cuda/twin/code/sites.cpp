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

class SitePlanner {
public:
    SitePlanner(const Architecture& architecture, const Code& code, const std::set<Position>& pinned)
        : architecture_(architecture), code_(code), pinned_(pinned) {}

    /// Where one of its boundaries has no stamp, a turn reaches to the stamp next to it, or the warp's end.
    void add_loop(const Loop& loop) {
        const std::vector<Position> head = movable(loop.head);
        const std::vector<Position> test = movable(loop.test);
        if ((head.empty() && test.empty()) || plan_.sites.size() == most_sites) {
            ++plan_.left_out;
            return;
        }
        const std::uint32_t site = add_site(IntervalKind::turn, loop.body);
        if (!head.empty()) {
            plan_.detours[head.front()].before = {Event::turn_begins, site};
        } else {
            plan_.detours[test.back()].before = {Event::turn_ends, site};
        }
        for (const Run& run : head.empty() ? loop.before : loop.after) {
            if (const std::vector<Position> places = movable(run); !places.empty()) {
                plan_.detours[head.empty() ? places.back() : places.front()].before = {Event::between_loops,
                                                                                       site};
            }
        }
    }

    void add_wait(Position at) {
        if (pinned_.contains(at) || plan_.sites.size() == most_sites) {
            ++plan_.left_out;
            return;
        }
        const std::uint32_t site = add_site(IntervalKind::dependency_wait, {{at, at + 1}});
        plan_.detours[at] = {.before = InnerStamp{Event::wait_begins, site},
                             .after = InnerStamp{Event::wait_ends, site}};
    }

    SitePlan finish() { return std::move(plan_); }

private:
    std::uint32_t add_site(IntervalKind kind, const std::vector<Run>& runs) {
        plan_.sites.push_back({.kind = kind, .code_offset = runs.front().begin * instruction_bytes});
        plan_.site_code.push_back(runs);
        return plan_.sites.size() - 1;
    }

    /// The instructions of a run that can move into a stub.
    [[nodiscard]] std::vector<Position> movable(std::optional<Run> run) const {
        std::vector<Position> found;
        for (Position at = run.value_or(Run{}).begin; at < run.value_or(Run{}).end; ++at) {
            if (operation_of(code_[at]) == op::end_collective) {
                return {}; // Lanes of several paths run this together, so nothing may branch.
            }
            const Kind kind = kind_of(architecture_, code_[at]);
            const bool plain = kind == Kind::arithmetic || kind == Kind::uniform || kind == Kind::load ||
                               kind == Kind::store;
            if (plain && !pinned_.contains(at)) {
                found.push_back(at);
            }
        }
        return found;
    }

    const Architecture& architecture_;
    const Code& code_;
    const std::set<Position>& pinned_;
    SitePlan plan_;
};

} // namespace

SitePlan plan_sites(const Architecture& architecture, const Code& code, const FlowHints& hints,
                    const std::set<Position>& pinned) {
    SitePlanner planner(architecture, code, pinned);
    for (const Loop& loop : outermost_loops(architecture, code, hints)) {
        if (does_work(code, loop)) {
            planner.add_loop(loop);
        }
    }
    for (Position at = 0; at < code.size(); ++at) {
        if (operation_of(code[at]) == op::wait_for_dependency) {
            planner.add_wait(at);
        }
    }
    return planner.finish();
}

} // namespace smscope::twin
