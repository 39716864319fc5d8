#pragma once

#include "core/base/dim3.h"
#include "core/formats/blocks/inner_part.h"

#include <array>
#include <map>
#include <string>
#include <vector>

namespace smscope {

/// Gathers the warps and ranges of one launch, in any order, for a BlockTable. Its errors have no place.
class InnerRows {
public:
    /// A block, as far as what is inside it tells.
    struct Owner {
        Dim3 position;
        std::int64_t sm = 0;
        TimeRange time;
        size_t line = 0;
        bool has_own_row = false;
    };

    /// `row` has the warp's or the range's own time.
    void add(const Owner& row, const InnerPart& part);
    /// Says that the file also gives the block itself.
    void mark_own_row(Dim3 position);

    [[nodiscard]] const std::vector<Owner>& owners() const { return owners_; }
    /// Whether ranges are all that the file has, with no block and no warp.
    [[nodiscard]] bool has_only_ranges() const { return inside_.warps.empty() && !any_own_row_; }

    /// Sorted, with blocks numbered as in `grid`. Where there are only ranges, a warp spans its own.
    void move_into(Inside& inside, Dim3 grid);

private:
    std::uint32_t owner_of(const Owner& row);
    std::uint16_t label_of(RangeLabel::Kind kind, std::string_view name);

    Inside inside_; ///< Until move_into(), a block is named by its place in `owners_`.
    std::vector<Owner> owners_;
    std::map<std::array<std::uint32_t, 3>, std::uint32_t> owner_places_; ///< By position.
    std::uint32_t last_owner_ = 0;
    /// By kind, and then by name. Inside::label_index() would be quadratic in a file of many names.
    std::map<RangeLabel::Kind, std::map<std::string, std::uint16_t, std::less<>>> labels_;
    bool any_own_row_ = false;
};

} // namespace smscope
