#pragma once

// Shared by the model and the kernels, so this header stays plain enough for nvcc.

namespace smscope {

inline constexpr int gemm_depth = 16;         ///< Columns of A, and rows of B, in one tile.
inline constexpr int gather_columns = 40;     ///< 64 rows of these fill 10 KiB.
inline constexpr int scratch_words = 64;      ///< Per thread.
inline constexpr int constant_doubles = 8192; ///< All that constant memory holds.

} // namespace smscope
