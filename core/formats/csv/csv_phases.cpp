#include "core/formats/csv/csv_phases.h"

#include "core/base/error.h"
#include "core/base/note_codes.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/names.h"
#include "core/formats/input/numbers.h"

namespace smscope {
namespace {

std::int64_t stamp_number(const Details& details, std::string_view key, std::int64_t most) {
    const std::optional<std::int64_t> number = details.number(key, 0, most);
    if (!number) {
        fail(ErrorKind::bad_input, "the stamp has no {}. Is the file cut short?", key);
    }
    return *number;
}

PhaseStamp::Kind stamp_kind(std::string_view text) {
    using Kind = PhaseStamp::Kind;
    for (const auto& [name, kind] :
         {std::pair{"begin", Kind::begin}, {"end", Kind::end}, {"mark", Kind::mark}}) {
        if (is_named(text, name)) {
            return kind;
        }
    }
    fail(ErrorKind::bad_input, "kind is {}, but must be begin, end or mark.", excerpt(text));
}

} // namespace

void PhaseComments::add_stamp(const Details& details) {
    constexpr std::int64_t last_warp = 31;
    Stamps& launch = launches_[stamp_number(details, "launch", max_imported_number)];
    PhaseStamp stamp{.timer = static_cast<std::uint64_t>(stamp_number(details, "timer", max_imported_number)),
                     .number = details.number("number", INT32_MIN, INT32_MAX).value_or(WarpRange::no_number),
                     .block = static_cast<std::uint32_t>(stamp_number(details, "block", UINT32_MAX)),
                     .warp = static_cast<std::uint16_t>(stamp_number(details, "warp", last_warp)),
                     .kind = stamp_kind(details.text("kind"))};
    const std::string_view name = details.text("name");
    auto label = launch.labels.find(name);
    if (label == launch.labels.end()) {
        if (launch.labels.size() == UINT16_MAX) {
            fail(ErrorKind::bad_input, "a launch can have at most 65,535 names of phases.");
        }
        label = launch.labels.emplace(name, static_cast<std::uint16_t>(launch.labels.size())).first;
    }
    stamp.label = label->second;
    launch.stamps.push_back(stamp);
}

void PhaseComments::add_losses(const Details& details) {
    dropped_ = details.number("dropped", 0, INT64_MAX / 2).value_or(0);
    log_bytes_ = details.number("logbytes", 0, INT64_MAX).value_or(0);
}

std::vector<Note> PhaseComments::move_into(BlockTable& table) {
    const bool log_was_full = dropped_ > 0;
    for (auto& [index, stamps] : launches_) {
        if (!stamps.handle || stamps.stamps.empty()) {
            continue;
        }
        LaunchTrace& launch = table.launch(*stamps.handle);
        Inside& inside = launch.inside.edit();
        inside.labels.resize(stamps.labels.size());
        for (const auto& [name, label] : stamps.labels) {
            inside.labels[label] = {.kind = RangeLabel::Kind::phase, .name = name};
        }
        const UnpairedStamps unpaired = add_phases(std::move(stamps.stamps), launch.blocks, inside);
        inside.dropped_ranges = account_for(unpaired, log_was_full, launch.notes);
        dropped_ += inside.dropped_ranges;
        inside.sort();
    }
    if (dropped_ > 0) {
        return {{NoteCode::phases_past_budget, {dropped_, log_bytes_}}};
    }
    return {};
}

} // namespace smscope
