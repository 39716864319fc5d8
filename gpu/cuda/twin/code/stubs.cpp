// All active lanes run a stub, and store the same value to the same address. A block's warps share its end
// stamp, where the last store wins. So no stub needs an atomic, an election or a branch.

#include "gpu/cuda/twin/code/stubs.h"

#include <deque>

namespace smscope::twin {
namespace {

constexpr unsigned warp_size_bits = 5;

constexpr std::int32_t offset_of(std::uint32_t slot) {
    return static_cast<std::int32_t>(slot * sizeof(Stamp));
}

/// A value that a stub must fetch: a special register or, without one, a constant.
struct Input {
    std::optional<Special> special;
    std::uint32_t axis_or_offset = 0;
};

/// Hands out inputs in order, having fetched as many ahead as there are registers for, since fetches overlap.
class InputQueue {
public:
    InputQueue(Assembler& out, std::deque<Input> inputs, std::vector<Register> registers)
        : out_(out), waiting_(std::move(inputs)), free_(std::move(registers)) {
        fetch();
    }

    Register take() {
        if (fetched_.empty()) {
            fetch();
        }
        const Register taken = fetched_.front();
        fetched_.pop_front();
        return taken;
    }
    void release(Register done) { free_.push_back(done); }

    /// total = total * the next input + the one after.
    void multiply_add(Register total) {
        const Register factor = take();
        const Register term = take();
        out_.multiply_add(total, total, factor, term);
        release(factor);
        release(term);
    }

private:
    void fetch() {
        for (; !waiting_.empty() && !free_.empty(); waiting_.pop_front(), free_.pop_back()) {
            const Input& input = waiting_.front();
            if (input.special) {
                out_.read_special(free_.back(), *input.special, input.axis_or_offset);
            } else {
                out_.load_constant(free_.back(), input.axis_or_offset);
            }
            fetched_.push_back(free_.back());
        }
    }

    Assembler& out_;
    std::deque<Input> waiting_;
    std::vector<Register> free_;
    std::deque<Register> fetched_;
};

/// The inputs of (z * extent.y + y) * extent.x + x, for as many axes as there are.
void add_index_inputs(std::deque<Input>& inputs, Special x, std::uint32_t extent_offset, unsigned rank) {
    inputs.push_back({x, rank - 1});
    for (unsigned axis = rank - 1; axis-- > 0;) {
        inputs.push_back({.axis_or_offset = extent_offset + axis * 4});
        inputs.push_back({x, axis});
    }
}

Register linear_index(InputQueue& inputs, unsigned rank) {
    const Register index = inputs.take();
    for (unsigned axis = 1; axis < rank; ++axis) {
        inputs.multiply_add(index);
    }
    return index;
}

/// Puts the address of this block's or this warp's record in `record`. It works in that and in `spare`, which
/// has at least two registers.
void find_record(Assembler& out, const StubPlan& plan, Pair record, std::vector<Register> spare) {
    const DriverConstants& constants = plan.architecture->constants;
    const bool by_warp = plan.layout.depth != Depth::blocks;
    const auto parameter = [&](std::size_t member) {
        return static_cast<std::uint32_t>(plan.parameter_offset + member);
    };

    std::deque<Input> list;
    add_index_inputs(list, Special::block_x, constants.grid_extent, plan.ranks.grid);
    if (by_warp) {
        add_index_inputs(list, Special::thread_x, constants.block_extent, plan.ranks.block);
        list.push_back({.axis_or_offset = parameter(offsetof(AddedParameter, warps_per_block))});
    }
    list.push_back({.axis_or_offset = parameter(offsetof(AddedParameter, last_record))});

    // The index must not end up in `record`. It takes the first input's register, which is the last listed.
    const bool record_is_free = list.size() <= spare.size();
    if (record_is_free) {
        out.load_constant(record, parameter(offsetof(AddedParameter, records)));
    } else {
        spare.insert(spare.begin(), {record.low, record.high()});
    }
    InputQueue inputs(out, std::move(list), std::move(spare));
    const Register index = linear_index(inputs, plan.ranks.grid);
    if (by_warp) {
        const Register warp = linear_index(inputs, plan.ranks.block);
        out.shift_right(warp, warp, warp_size_bits);
        out.multiply_add(index, index, inputs.take(), warp);
    }
    out.minimum(index, index, inputs.take());
    if (!record_is_free) {
        out.load_constant(record, parameter(offsetof(AddedParameter, records)));
    }
    out.scale_add(record, index, plan.layout.record_bytes(), record);
}

void wait_to_borrow(Assembler& out, const Scratch& scratch) {
    out.idle(scratch.busy_cycles);
    out.wait_for(scratch.busy_scoreboards);
    out.wait_for_queued();
}

void find_record_in_borrowed(Assembler& out, const StubPlan& plan) {
    const Scratch& scratch = plan.scratch;
    find_record(out, plan, scratch.record, {scratch.value.low, scratch.value.high()});
}

} // namespace

void write_entry_stub(Assembler& out, const StubPlan& plan, Position body) {
    const Scratch& scratch = plan.scratch;
    const Pair record = scratch.borrowed ? Pair{entry_registers} : scratch.record;
    const Pair stamp = scratch.borrowed ? Pair{entry_registers + 2} : scratch.value;
    std::vector<Register> unused;
    for (Register next = 0; next < entry_registers; ++next) {
        unused.push_back(next);
    }
    const auto take_unused = [&] {
        const Register taken = unused.back();
        unused.pop_back();
        return taken;
    };

    // A block's start is its first thread's.
    const bool by_block = plan.layout.depth == Depth::blocks;
    std::array<Register, 3> thread{zero_register, zero_register, zero_register};
    for (unsigned axis = 0; by_block && axis < plan.ranks.block; ++axis) {
        thread[axis] = take_unused();
        out.read_special(thread[axis], Special::thread_x, axis);
    }
    const auto is_other_thread = [&] { return out.any_set(thread[0], thread[1], thread[2]); };
    out.read_timer(stamp);
    std::optional<Predicate> other_thread;
    if (by_block && scratch.borrowed) {
        // Its other warps could not keep the record's address, so they have nothing to do here.
        other_thread = is_other_thread();
        out.branch(body, Lanes::all, *other_thread);
    }

    const Register sm = take_unused();
    const Register tag = take_unused();
    out.read_special(sm, Special::sm);
    out.load_constant(tag, plan.parameter_offset + offsetof(AddedParameter, tag_bits));
    find_record(out, plan, record, unused);
    if (by_block && !other_thread) {
        other_thread = is_other_thread();
    }
    out.add(tag, tag, sm);
    out.scale_add(stamp.high(), stamp.high(), 1U << stamp_time_shift, tag);
    out.store_global(record, offset_of(start_slot), stamp, other_thread ? *other_thread | negated : always);
    if (plan.layout.depth == Depth::loops) {
        // An inner stamp that an earlier launch left here could pass for an end.
        out.store_global(record, offset_of(end_slot), Pair{});
    }
    if (plan.layout.stamp_budget > 0) {
        out.store_global(record, offset_of(counts_slot), Pair{});
    }
    if (scratch.borrowed) {
        out.wait_for_queued();
        out.idle(1);
    }
}

void write_exit_stub(Assembler& out, const StubPlan& plan) {
    const Scratch& scratch = plan.scratch;
    if (scratch.borrowed) {
        wait_to_borrow(out, scratch);
        find_record_in_borrowed(out, plan);
    } else {
        out.wait_for_queued(); // For an earlier stub's store.
    }
    out.read_timer(scratch.value);
    out.store_global(scratch.record, offset_of(end_slot), scratch.value);
    out.exit();
}

void write_inner_stub(Assembler& out, const StubPlan& plan, Event event, std::uint32_t site) {
    const Scratch& scratch = plan.scratch;
    constexpr std::int32_t saved_record = -static_cast<std::int32_t>(stub_stack_bytes);
    constexpr std::int32_t saved_value = saved_record / 2;
    if (scratch.borrowed) {
        wait_to_borrow(out, scratch);
        out.store_stack(saved_record, scratch.record);
        out.store_stack(saved_value, scratch.value);
        find_record_in_borrowed(out, plan);
    } else {
        out.wait_for_queued();
    }

    // The counts lie in the record, not in each lane, so that lanes that part and meet again agree on them.
    const Register stamps = scratch.value.low;
    const Register turns = scratch.value.high();
    out.load_global(scratch.value, scratch.record, offset_of(counts_slot));
    out.add_value(stamps, stamps, 1);
    if (event == Event::turn_begins || event == Event::turn_ends) {
        out.add_value(turns, turns, 1);
    }
    out.store_global(scratch.record, offset_of(counts_slot), scratch.value);
    out.minimum_value(stamps, stamps, plan.layout.stamp_budget + 1);
    out.scale_add(scratch.slot, stamps, sizeof(Stamp), scratch.record);

    const Register rest = scratch.value.high();
    out.read_timer(scratch.value);
    out.scale_add(rest, rest, 1U << stamp_time_shift, zero_register);
    out.add_value(rest, rest, static_cast<std::uint32_t>(event) << event_shift | site);
    out.store_global(scratch.slot, offset_of(first_inner_slot - 1), scratch.value);

    if (scratch.borrowed) {
        out.load_stack(scratch.record, saved_record);
        out.load_stack(scratch.value, saved_value);
        out.wait_for_queued();
        out.idle(1);
    }
}

} // namespace smscope::twin
