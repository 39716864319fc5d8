#include "gpu/cuda/twin/refusal.h"

namespace smscope::twin {

std::string_view describe(Reason reason) {
    switch (reason) {
    case Reason::malformed_cubin:
        return "Its machine code is not in a well-formed, linked cubin.";
    case Reason::unknown_architecture:
        return "It is built for an architecture whose encodings smscope does not know.";
    case Reason::no_such_kernel:
        return "Its cubin has no kernel of that name.";
    case Reason::unknown_section:
        return "Its cubin has a section that smscope does not understand.";
    case Reason::unknown_attribute:
        return "It has an attribute that smscope does not understand.";
    case Reason::unknown_relocation:
        return "It has a relocation that smscope does not understand.";
    case Reason::unusual_instruction:
        return "It has an instruction that smscope does not understand.";
    case Reason::parameters_too_large:
        return "Its parameters leave no room for one more.";
    case Reason::unresolved_variable:
        return "It uses a __device__ variable whose address could not be found.";
    case Reason::reads_constants:
        return "It reads __constant__ data, which could not be kept up to date for this launch.";
    case Reason::function_address:
        return "It uses pointers to separately compiled functions.";
    case Reason::launches_kernels:
        return "It launches kernels or graphs from the device.";
    case Reason::no_safe_registers:
        return "It has no registers that a stub can safely borrow.";
    }
    return "The reason is unknown.";
}

} // namespace smscope::twin
