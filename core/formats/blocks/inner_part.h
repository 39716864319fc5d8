#pragma once

#include "core/trace/inside.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace smscope {

/// What makes a row of a CSV, or a slice of a Chrome trace, a warp or a range inside a block.
struct InnerPart {
    std::optional<RangeLabel::Kind> kind; ///< Empty for a warp's own life.
    std::uint16_t warp = WarpRange::whole_block;
    std::string_view name;
    std::int64_t number = WarpRange::no_number;
};

/// The word that exports have for it: "warp", "turn", "phase" or "dependency_wait".
std::string_view inner_kind_word(std::optional<RangeLabel::Kind> kind);
bool is_inner_kind_word(std::string_view word);

/// An InnerPart as a file spells it. Only `kind` is needed.
struct InnerTexts {
    std::string_view kind;
    std::string_view warp;
    std::string_view name;
    std::string_view number;
};
/// Its errors name the value; the caller adds the place.
InnerPart parse_inner_part(const InnerTexts& texts);

/// A range's number, or no_number if `text` is not a whole one. Tools also attach fractions and text.
std::int64_t range_number_in(std::string_view text);

/// Calls `visit(time, part)` for each warp of a block, and then for each of its ranges.
void for_each_inner_part(const Inside& inside, std::uint32_t block, const auto& visit) {
    for (const Warp& warp : inside.warps_of(block)) {
        visit(TimeRange{warp.start, warp.end}, InnerPart{.warp = warp.index});
    }
    for (const WarpRange& range : inside.ranges_of(block)) {
        const RangeLabel& label = inside.labels[range.label];
        visit(TimeRange{range.start, range.end}, InnerPart{label.kind, range.warp, label.name, range.number});
    }
}

} // namespace smscope
