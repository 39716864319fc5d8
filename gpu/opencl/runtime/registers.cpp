#include "gpu/opencl/runtime/registers.h"

#include "core/base/bytes.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace smscope::opencl {
namespace {

/// The 40 of "Used 40 registers", for " registers".
std::optional<int> number_before(std::string_view text, std::string_view words) {
    const size_t end = text.find(words);
    if (end == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view before = text.substr(0, end);
    const auto number = parse_number(before.substr(before.find_last_not_of("0123456789") + 1));
    return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

} // namespace

std::optional<KernelRegisters> registers_in_nvidia_log(std::string_view log, std::string_view kernel) {
    const size_t start = log.find(fmt::format("entry function '{}'", kernel));
    if (start == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view figures = log.substr(start);
    const std::optional<int> regs = number_before(figures, " registers");
    if (!regs) {
        return std::nullopt;
    }
    return KernelRegisters{.regs = *regs,
                           .stack_bytes = number_before(figures, " bytes stack frame").value_or(0)};
}

std::optional<KernelRegisters> registers_in_amd_binary(std::string_view binary, std::string_view kernel) {
    // An ELF note: the size of its contents, its type (32), its owner's name, and then MessagePack.
    constexpr std::string_view type_and_owner("\x20\0\0\0AMDGPU\0\0", 12);
    const size_t note = binary.find(type_and_owner);
    if (note == std::string_view::npos || note < 4) {
        return std::nullopt;
    }
    const std::string_view contents = binary.substr(note + type_and_owner.size(), read_u32(binary, note - 4));
    try {
        for (const Json& entry : Json::from_msgpack(contents).value("amdhsa.kernels", Json::array())) {
            if (entry.at(".name").get<std::string>() == kernel) {
                return KernelRegisters{.regs = entry.at(".vgpr_count"),
                                       .sgprs = entry.at(".sgpr_count"),
                                       .stack_bytes = entry.at(".private_segment_fixed_size"),
                                       .wave = entry.at(".wavefront_size").get<int>()};
            }
        }
    } catch (const Json::exception&) {
        return std::nullopt;
    }
    return std::nullopt;
}

} // namespace smscope::opencl
