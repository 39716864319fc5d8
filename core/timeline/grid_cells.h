#pragma once

#include "core/timeline/timeline.h"

namespace smscope {

/// A launch's grid laid flat: x across and y down, with z slices side by side. A grid of one dimension
/// wraps like text. Where that needs more cells than can be shown, a cell stands for several blocks.
class GridCells {
public:
    struct Cell {
        int column = 0;
        int row = 0;

        bool operator==(const Cell&) const = default;
    };

    GridCells() = default;
    /// The layout comes near the proportions of `max_columns` by `max_rows`. Linear in blocks.
    GridCells(std::span<const Block> blocks, std::optional<Dim3> grid, int max_columns, int max_rows);

    [[nodiscard]] int columns() const { return columns_; }
    [[nodiscard]] int rows() const { return rows_; }
    /// Blocks per line of a wrapped grid; 0 for a grid of two or three dimensions.
    [[nodiscard]] std::int64_t wrap() const { return wraps_ ? slice_width_ : 0; }
    [[nodiscard]] std::int64_t blocks_per_cell() const { return column_step_ * row_step_; }

    [[nodiscard]] Cell cell_of(std::uint32_t index) const;
    /// The position among the launch's blocks of the cell's longest one.
    [[nodiscard]] std::optional<size_t> block_at(Cell cell) const;

private:
    static constexpr std::uint32_t no_block = UINT32_MAX;

    bool wraps_ = false;
    std::int64_t slice_width_ = 1;
    std::int64_t slice_height_ = 1;
    std::int64_t slices_across_ = 1;
    std::int64_t column_step_ = 1;
    std::int64_t row_step_ = 1;
    int columns_ = 0;
    int rows_ = 0;
    std::vector<std::uint32_t> positions_;
};

} // namespace smscope
