#include "core/timeline/grid_cells.h"

#include "core/base/math.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace smscope {

GridCells::GridCells(std::span<const Block> blocks, std::optional<Dim3> grid, int max_columns, int max_rows) {
    if (blocks.empty()) {
        return;
    }
    const double aspect = static_cast<double>(max_columns) / max_rows;
    const std::int64_t seen = std::int64_t{std::ranges::max(blocks, {}, &Block::index).index} + 1;
    const bool fits_grid = grid && seen <= grid->count() && grid->count() <= std::int64_t{UINT32_MAX};
    std::int64_t slices = 1;
    wraps_ = !fits_grid || grid->count() == std::max({grid->x, grid->y, grid->z});
    if (wraps_) {
        const std::int64_t count = fits_grid ? grid->count() : seen;
        // A power of two, which is what strides in the work usually are.
        const auto width = static_cast<std::uint64_t>(1.4 * std::sqrt(static_cast<double>(count) * aspect));
        slice_width_ = std::clamp<std::int64_t>(static_cast<std::int64_t>(std::bit_floor(width)), 1, count);
        slice_height_ = ceil_div(count, slice_width_);
    } else {
        slice_width_ = grid->x;
        slice_height_ = grid->y;
        slices = grid->z;
        const double across = std::sqrt(aspect * grid->z * (grid->y + 1.0) / (grid->x + 1.0));
        slices_across_ = std::clamp<std::int64_t>(std::llround(across), 1, slices);
    }
    // An empty line parts the slices.
    const std::int64_t width = slices_across_ * (slice_width_ + 1) - 1;
    const std::int64_t height = ceil_div(slices, slices_across_) * (slice_height_ + 1) - 1;
    column_step_ = ceil_div<std::int64_t>(width, max_columns);
    row_step_ = ceil_div<std::int64_t>(height, max_rows);
    columns_ = static_cast<int>(ceil_div(width, column_step_));
    rows_ = static_cast<int>(ceil_div(height, row_step_));

    positions_.assign(static_cast<size_t>(columns_) * rows_, no_block);
    const auto duration = [&](size_t i) { return blocks[i].end - blocks[i].start; };
    for (std::uint32_t i = 0; i < blocks.size(); ++i) {
        const Cell cell = cell_of(blocks[i].index);
        std::uint32_t& position = positions_[static_cast<size_t>(cell.row) * columns_ + cell.column];
        if (position == no_block || duration(i) > duration(position)) {
            position = i;
        }
    }
}

GridCells::Cell GridCells::cell_of(std::uint32_t index) const {
    const std::int64_t line = index / slice_width_;
    const std::int64_t slice = line / slice_height_;
    const std::int64_t x = slice % slices_across_ * (slice_width_ + 1) + index % slice_width_;
    const std::int64_t y = slice / slices_across_ * (slice_height_ + 1) + line % slice_height_;
    return {static_cast<int>(x / column_step_), static_cast<int>(y / row_step_)};
}

std::optional<size_t> GridCells::block_at(Cell cell) const {
    if (cell.column < 0 || cell.column >= columns_ || cell.row < 0 || cell.row >= rows_) {
        return std::nullopt;
    }
    const std::uint32_t position = positions_[static_cast<size_t>(cell.row) * columns_ + cell.column];
    return position == no_block ? std::nullopt : std::optional<size_t>(position);
}

} // namespace smscope
