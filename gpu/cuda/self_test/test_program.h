#pragma once

#include "gpu/cuda/record/self_test_report.h"

// The processes that gpu/cuda/record starts, so that it need not start the driver itself.
namespace smscope {

/// For list_gpus_flag.
Json list_gpus();

/// For self_test_flag, or self_test_inside_flag.
SelfTestReport run_test_kernels(int gpu, bool looks_inside);

} // namespace smscope
