#pragma once

#include "gpu/cuda/inject/calls/launch_calls.h"
#include "gpu/cuda/twin/twin.h"

#include <array>

namespace smscope::inject {

/// Holds a kernel's arguments in the form in which they came: one by one, or packed.
class Arguments {
public:
    Arguments() = default;
    Arguments(const Arguments&) = delete;
    Arguments& operator=(const Arguments&) = delete;

    // These return false if the arguments are not as the kernel's parameters need them. The launch will then
    // fail, or means something that we do not know.

    /// Keeps a copy of the bytes.
    [[nodiscard]] bool copy(const KernelAndArguments& given, std::span<const twin::Parameter> parameters);
    /// Adds the parameter that a twin takes. May refer to `given`, which must stay as it is meanwhile.
    [[nodiscard]] bool extend(const KernelAndArguments& given, const twin::Twin& twin,
                              const twin::AddedParameter& added);

    /// Good until this object changes.
    KernelAndArguments for_function(CUfunction function);

private:
    bool is_packed_ = false;
    std::vector<std::byte> bytes_;
    std::vector<void*> pointers_;
    size_t packed_size_ = 0;
    std::array<void*, 5> extra_{};
};

} // namespace smscope::inject
