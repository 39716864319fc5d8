#pragma once

namespace smscope {

/// How a scenario becomes a trace. It decides where the blocks' durations come from, and so which knobs act.
enum class RunMethod {
    measure,  ///< A GPU runs the kernels.
    simulate, ///< The model places the blocks, and the knobs say how long each lasts.
    replay,   ///< The model places the blocks, and each lasts as long as it did in a measured trace.
};

} // namespace smscope
