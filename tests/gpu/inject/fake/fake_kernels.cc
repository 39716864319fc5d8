#include "tests/gpu/inject/fake/fake_kernels.h"

#include "gpu/cuda/twin/code/operations.h"
#include "gpu/cuda/twin/cubin/module.h"
#include "tests/support/fake_phases.h"
#include "tests/support/fake_process.h"

#include <algorithm>

namespace smscope::fake {
namespace {

constexpr unsigned fake_sms = 132;
constexpr std::int64_t timer_base_ns = 1'798'000'000'000'000'000;

void write_slot(char* record, size_t slot, const auto& value) {
    std::memcpy(record + slot * sizeof(twin::Stamp), &value, sizeof value);
}

twin::Attributes attributes_of(const twin::Module& module, const twin::Section& text) {
    const auto holds_them = [&](twin::SectionIndex index) {
        return module.section(index).role == twin::Role::attributes;
    };
    return twin::read_attributes(module.section(*std::ranges::find_if(text.attached, holds_them)).bytes);
}

} // namespace

std::int64_t gpu_now_ns() {
    return timer_base_ns + spool::host_now_ns();
}

FakeTwin::FakeTwin(const std::string& image, const std::string& kernel) {
    const twin::Module module(std::as_bytes(std::span(image)));
    const twin::Section& text = module.section(module.symbol(module.kernels().at(kernel)).entry.st_shndx);
    twin::Attributes attributes = attributes_of(module, text);
    const std::uint32_t bank = twin::find_attribute(attributes, twin::AttributeId::parameter_bank)->word(1);
    std::uint32_t added_offset = 0;
    for (const twin::Attribute& attribute : attributes) {
        if (attribute.id == twin::AttributeId::parameter && attribute.word(1) >> 16 >= added_offset) {
            added_offset = attribute.word(1) >> 16;
            added_index_ = attribute.word(1) & 0xffff;
        }
    }
    added_bytes_ = (bank >> 16) - added_offset;

    // The entry stub ends the search for its record with the one wide multiplication.
    constexpr unsigned wide_multiply_add = 0x825;
    const std::uint32_t warps_offset =
        (bank & 0xffff) + added_offset + offsetof(twin::AddedParameter, warps_per_block);
    for (const twin::Instruction instruction : twin::read_all<twin::Instruction>(text.bytes)) {
        const std::optional<twin::ConstantRead> read = twin::constant_read(instruction);
        has_record_for_each_warp_ |= record_bytes_ == 0 && read && read->offset == warps_offset;
        if (record_bytes_ == 0 && instruction.get(twin::field::opcode) == wide_multiply_add) {
            record_bytes_ = instruction.get(twin::field::immediate);
        }
        waits_ |= twin::operation_of(instruction) == twin::op::wait_for_dependency;
    }
}

void FakeTwin::run(FakeGrid grid, const void* added) const {
    twin::AddedParameter given;
    std::memcpy(static_cast<void*>(&given), added, added_bytes_);
    const std::int64_t now_ns = gpu_now_ns();
    const unsigned per_block = has_record_for_each_warp_ ? given.warps_per_block : 1;
    for (unsigned index = 0; index < grid.blocks * per_block; ++index) {
        char* record =
            reinterpret_cast<char*>(given.records) + std::min(index, given.last_record) * record_bytes_;
        const std::int64_t start_ns = now_ns + index % per_block * warp_stagger_ns;
        write_slot(record, twin::start_slot, test::twin_start(start_ns, index / per_block % fake_sms));
        write_slot(record, twin::end_slot, start_ns + warp_ns);
        if (record_bytes_ > 2 * sizeof(twin::Stamp)) {
            write_inner_stamps(record, index / per_block, start_ns);
        }
    }
    write_phases(grid, now_ns, given.phases);
}

void FakeTwin::write_inner_stamps(char* record, unsigned block, std::int64_t start_ns) const {
    twin::StampCounts counts;
    const auto stamp = [&](twin::Event event, std::int64_t ns) {
        const auto time = static_cast<std::uint64_t>(start_ns + ns);
        const auto rest = time >> 32 << twin::stamp_time_shift | static_cast<unsigned>(event)
                                                                     << twin::event_shift;
        const size_t slot = std::min<size_t>(twin::first_inner_slot + counts.stamps++,
                                             record_bytes_ / sizeof(twin::Stamp) - 1);
        write_slot(record, slot,
                   twin::Stamp{static_cast<std::uint32_t>(time), static_cast<std::uint32_t>(rest)});
    };
    if (waits_) {
        stamp(twin::Event::wait_begins, 0);
        stamp(twin::Event::wait_ends, wait_ns);
    } else {
        for (; counts.turns < first_turns + block; ++counts.turns) {
            stamp(twin::Event::turn_begins, counts.turns * turn_ns);
        }
        stamp(twin::Event::between_loops, counts.turns * turn_ns);
    }
    write_slot(record, twin::counts_slot, counts);
}

void write_probe_records(FakeGrid grid, std::int64_t start_ns, void* records) {
    const auto timer = static_cast<std::uint64_t>(start_ns);
    const std::uint64_t start_clock = 2 * (timer - timer_base_ns);
    const std::uint64_t end_clock = start_clock + 2 * warp_ns;
    for (unsigned block = 0; block < grid.blocks; ++block) {
        const std::array record{start_clock, timer << 12 | block % fake_sms, end_clock,
                                (timer + warp_ns) << 32 | (end_clock & UINT32_MAX)};
        std::memcpy(static_cast<char*>(records) + block * sizeof record, record.data(), sizeof record);
    }
}

void write_phases(FakeGrid grid, std::int64_t start_ns, const twin::PhaseLog& log) {
    const auto begin_ns = static_cast<std::uint64_t>(start_ns + phase_ns);
    for (unsigned block = 0; block < grid.blocks && log.queue_units > 0; ++block) {
        for (unsigned warp = 0; warp < grid.warps_per_block; ++warp) {
            test::write_stamp(log, {test::FakeStamp::begin, "work", begin_ns, block, warp, block});
            test::write_stamp(log, {test::FakeStamp::end, "work", begin_ns + phase_ns, block, warp, block});
        }
    }
}

} // namespace smscope::fake
