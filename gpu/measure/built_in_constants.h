#pragma once

// Shared by the host and the kernels, so this header stays plain enough for nvcc.
namespace smscope {

inline constexpr int gemm_row_period = 61; ///< The inputs repeat, so that a small table holds every answer.
inline constexpr int gemm_column_period = 67;
inline constexpr unsigned chase_rows = 1U << 21; ///< Of 32 words: far more than any cache holds.
inline constexpr int workload_counters = 8192;

} // namespace smscope
