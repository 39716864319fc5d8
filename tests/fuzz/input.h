#pragma once

#include "core/base/error.h"

#include <cstdint>

namespace smscope::fuzz {

inline std::string as_text(const std::uint8_t* data, size_t size) {
    return {reinterpret_cast<const char*>(data), size};
}

/// An Error is the right answer to bad input. Anything else that is thrown ends the run.
template <typename Work>
void allowing_refusal(Work work) {
    try {
        work();
    } catch (const Error&) {
        return;
    }
}

} // namespace smscope::fuzz
