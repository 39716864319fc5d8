#pragma once

// Shared by the model and the kernels, so this header stays plain enough for nvcc.

namespace smscope {

inline constexpr int gemm_depth = 16;         ///< Columns of A, and rows of B, in one tile.
inline constexpr int gather_columns = 40;     ///< 64 rows of these fill 10 KiB.
inline constexpr int scratch_words = 64;      ///< Per thread.
inline constexpr int constant_doubles = 8192; ///< All that constant memory holds.

inline constexpr int producer_threads = 128; ///< A block of pipelined-gemm has these, and then its consumers.
inline constexpr int consumer_threads = 256;
inline constexpr int pipeline_tile_step = 32; ///< Its tiles' sides are multiples of this.
inline constexpr int largest_pipeline_tile = 128;
inline constexpr int most_pipeline_stages = 7; ///< Each takes two of a block's 16 barriers.
inline constexpr int stage_padding = 4;        ///< Floats after each column of A in a stage.

} // namespace smscope
