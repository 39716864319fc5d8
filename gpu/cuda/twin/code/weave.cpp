// A warp's end is stamped only when all of its active lanes leave at once. If some stay, they will stamp a
// later one, so the EXIT runs as it always did. The exit stub therefore never runs beside lanes that still
// need their registers, and no branch that is added can split a warp.

#include "gpu/cuda/twin/code/weave.h"

#include "gpu/cuda/twin/code/operations.h"

#include <algorithm>

namespace smscope::twin {
namespace {

/// Instructions are fetched in lines of so many, and ahead of those that run.
constexpr unsigned line_instructions = 8;

/// The compiler ends a function with a branch to itself, which nothing reaches, and NOPs. Returns where they
/// begin.
Position without_padding(const Architecture& architecture, const Code& code, const FlowHints& hints) {
    Position end = code.size();
    while (end > 0 && operation_of(code[end - 1]) == op::nop) {
        --end;
    }
    if (end < 2 || operation_of(code[end - 1]) != op::branch ||
        branch_target(architecture, code[end - 1], end - 1) != end - 1) {
        return code.size();
    }
    --end;
    const bool falls_in = operation_of(code[end - 1]) != op::exit || !code[end - 1].is_unconditional();
    bool jumped_to = false;
    for (Position at = 0; at < end; ++at) {
        const unsigned operation = operation_of(code[at]);
        jumped_to |= (operation == op::branch || operation == op::call) &&
                     branch_target(architecture, code[at], at) >= end;
    }
    for (const auto& [branch, targets] : hints.indirect_targets) {
        jumped_to |= std::ranges::any_of(targets, [&](Position target) { return target >= end; });
    }
    return falls_in || jumped_to ? code.size() : end;
}

class Weaver {
public:
    Weaver(const Code& kernel, const StubPlan& plan, const FlowHints& hints) : plan_(plan) {
        Assembler entry = plan.assembler(0);
        write_entry_stub(entry, plan);
        entry.pad_to(line_instructions);
        woven_.code = entry.finish();
        woven_.shift = woven_.code.size();

        const Position length = without_padding(*plan.architecture, kernel, hints);
        woven_.code.insert(woven_.code.end(), kernel.begin(), kernel.begin() + length);
        exit_stub_ = woven_.code.size();
        Assembler exit = new_stub();
        write_exit_stub(exit, plan);
        append_stub(exit);
    }

    void divert_exits() {
        for (Position at = woven_.shift; at < exit_stub_; ++at) {
            if (operation_of(woven_.code[at]) == op::exit) {
                divert_exit(at);
            }
        }
    }

    void add_detour(Position kernel_position, const Detour& detour) {
        const Position at = kernel_position + woven_.shift;
        stop_reuse_up_to(at);
        const Instruction moved = woven_.code[at];
        Assembler jump = plan_.assembler(at);
        jump.branch(woven_.code.size());
        woven_.code[at] = jump.finish().front();

        Assembler stub = new_stub();
        if (detour.before) {
            write_inner_stub(stub, plan_, detour.before->event, detour.before->site);
        }
        stub.copy(moved);
        if (detour.after) {
            write_inner_stub(stub, plan_, detour.after->event, detour.after->site);
        }
        stub.branch(at + 1);
        append_stub(stub);
    }

    WovenCode finish() {
        Assembler end = new_stub();
        end.branch(end.position());
        for (unsigned nops = 0; nops < line_instructions || end.position() % line_instructions != 0; ++nops) {
            end.idle(1);
        }
        append_stub(end);
        for (Position at = 0; at < woven_.code.size(); ++at) {
            if (operation_of(woven_.code[at]) == op::exit) {
                woven_.exits.push_back(at);
            }
        }
        return std::move(woven_);
    }

private:
    [[nodiscard]] Assembler new_stub() const { return plan_.assembler(woven_.code.size()); }

    void append_stub(Assembler& stub) {
        const Code code = stub.finish();
        woven_.code.insert(woven_.code.end(), code.begin(), code.end());
    }

    /// A stub must not find, or leave, a stale operand in the reuse cache. The flags are only hints.
    void stop_reuse_up_to(Position last) {
        for (Position at = std::max(last, woven_.shift + line_instructions) - line_instructions; at <= last;
             ++at) {
            const Kind kind = kind_of(*plan_.architecture, woven_.code[at]);
            if (kind == Kind::arithmetic || kind == Kind::matrix) {
                woven_.code[at].set(field::reuse, 0);
            }
        }
    }

    void divert_exit(Position at) {
        stop_reuse_up_to(at);
        const Instruction exit = woven_.code[at];
        std::vector<Predicate> predicates{static_cast<Predicate>(exit.get(field::guard)),
                                          static_cast<Predicate>(exit.get(field::condition))};
        std::erase(predicates, always);

        Assembler jump = plan_.assembler(at);
        jump.wait_for(exit.get(field::wait));
        if (predicates.empty() && at + 1 == exit_stub_) {
            jump.idle(2);
        } else if (predicates.empty()) {
            jump.branch(exit_stub_);
        } else if (plan_.architecture->branches_on_any_lane && exit.get(field::guard) != always) {
            jump.branch(woven_.code.size(), Lanes::any, predicates.front());
        } else {
            jump.branch(woven_.code.size());
        }
        woven_.code[at] = jump.finish().front();
        // The lanes that stay rely on the EXIT's stall, which may be what waits for an earlier result.
        if (exit.get(field::stall) > woven_.code[at].get(field::stall)) {
            woven_.code[at]
                .set(field::stall, exit.get(field::stall))
                .set(field::keep_issuing, exit.get(field::keep_issuing));
        }

        Assembler test = new_stub();
        for (std::size_t i = 0; i < predicates.size(); ++i) {
            constexpr Position test_length = 3;
            const Position if_all = i + 1 == predicates.size() ? exit_stub_ : test.position() + test_length;
            test.branch(if_all, Lanes::all, predicates[i]);
            test.copy(exit);
            test.branch(at + 1);
        }
        append_stub(test);
    }

    const StubPlan& plan_;
    WovenCode woven_;
    Position exit_stub_ = 0;
};

} // namespace

WovenCode weave(const Code& kernel, const StubPlan& plan, const FlowHints& hints,
                const std::map<Position, Detour>& detours) {
    Weaver weaver(kernel, plan, hints);
    weaver.divert_exits();
    for (const auto& [at, detour] : detours) {
        weaver.add_detour(at, detour);
    }
    return weaver.finish();
}

} // namespace smscope::twin
