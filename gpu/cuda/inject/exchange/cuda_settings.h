#pragma once

#include "gpu/record/spool/format.h"

namespace smscope {

/// What the agent tells the injected library, besides spool::Settings.
struct CudaSettings {
    /// Whose callbacks report the program's calls to the driver. The two exclude each other in a process.
    enum class Callbacks : std::uint8_t { sanitizer, cupti };

    Callbacks callbacks = Callbacks::sanitizer;
    spool::FixedText library{}; ///< The path of that one's library.
    /// The products on which twins have passed their self-test, each followed by a newline.
    spool::FixedText tested_gpus{};
};

/// The recorder zeroes its memory before each use, so one tag serves every twin's stamps.
inline constexpr std::uint32_t twin_tag = 1;

} // namespace smscope
