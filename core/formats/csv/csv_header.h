#pragma once

#include "core/formats/input/time_unit.h"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smscope {

enum class Column {
    launch,
    launch_index,
    block,
    block_x,
    block_y,
    block_z,
    sm,
    simd,
    source,
    device,
    stream,
    launch_details,
    device_details,
    inside,
    warp,
    range_name,
    range_number,
    // Each clock's three columns stay in this order.
    start,
    end,
    duration,
    start_clock,
    end_clock,
    duration_clock,
    start_timer,
    end_timer,
    duration_timer,
    end_timer_clock, ///< The clock64 reading that goes with `end_timer`.
};
inline constexpr size_t column_count = static_cast<size_t>(Column::end_timer_clock) + 1;

/// Where a block CSV's header is, and what its columns mean.
struct CsvHeader {
    struct Place {
        size_t index = 0;
        std::string name;
        std::optional<int> power; ///< A time column's unit is 10^power ns; empty when it does not say.
    };

    char separator = ',';
    size_t line = 0;
    std::string_view above; ///< Titles and comments.
    std::string_view body;
    size_t width = 0;
    std::array<std::optional<Place>, column_count> places;

    [[nodiscard]] const std::optional<Place>& operator[](Column column) const {
        return places[static_cast<size_t>(column)];
    }
    /// Whether the clock whose first column is `start` has that, and an end or a duration.
    [[nodiscard]] bool has_times(Column start) const;
};

inline Column end_column(Column start) {
    return static_cast<Column>(static_cast<int>(start) + 1);
}
inline Column duration_column(Column start) {
    return static_cast<Column>(static_cast<int>(start) + 2);
}

/// Empty if no line near the top names two known columns. Fails if the best one lacks a needed column.
std::optional<CsvHeader> find_csv_header(std::string_view text, std::string_view origin);

} // namespace smscope
