#pragma once

#include "gpu/cuda/twin/code/architecture.h"
#include "gpu/cuda/twin/cubin/excerpt.h"
#include "gpu/cuda/twin/twin.h"

namespace smscope::twin {

struct ParameterList {
    std::vector<Parameter> original;
    Parameter added;
    std::uint32_t bank_offset = 0; ///< Where the first lies in constant bank 0.
};

/// Declares an AddedParameter after the kernel's own.
[[nodiscard]] ParameterList add_parameter(Excerpt& excerpt, const Architecture& architecture,
                                          SectionIndex text, bool has_phases);

} // namespace smscope::twin
