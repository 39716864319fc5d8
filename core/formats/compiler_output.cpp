#include "core/formats/compiler_output.h"

#include "core/base/units.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/reading.h"
#include "core/scenario/knob_keys.h"

#include <algorithm>

namespace smscope {
namespace {

std::string kernel_choices(const std::vector<CompiledKernel>& kernels) {
    constexpr size_t most = 20;
    std::string choices;
    for (size_t i = 0; i < std::min(kernels.size(), most); ++i) {
        choices += "\n  " + describe(kernels[i]);
    }
    return kernels.size() > most ? fmt::format("{}\n  and {} more", choices, kernels.size() - most) : choices;
}

} // namespace

std::vector<CompiledKernel> load_compiler_output(const std::filesystem::path& path) {
    return parse_compiler_output(read_text(path), origin_of(path));
}

CompiledKernel pick_kernel(const std::vector<CompiledKernel>& kernels, std::string_view name,
                           std::string_view arch) {
    const auto is_exact = [&](const CompiledKernel& kernel) {
        return kernel.name == name || kernel.symbol == name;
    };
    const bool any_exact = !name.empty() && std::ranges::any_of(kernels, is_exact);
    std::vector<CompiledKernel> fitting;
    std::ranges::copy_if(kernels, std::back_inserter(fitting), [&](const CompiledKernel& kernel) {
        const bool named = any_exact ? is_exact(kernel)
                                     : kernel.name.find(name) != std::string::npos ||
                                           kernel.symbol.find(name) != std::string::npos;
        return named && (arch.empty() || kernel.arch.empty() || kernel.arch == arch);
    });
    if (fitting.empty()) {
        fail(ErrorKind::usage, "The compiler output has no kernel{}{}. It has:{}",
             name.empty() ? "" : " named " + excerpt(name), arch.empty() ? "" : fmt::format(" for {}", arch),
             kernel_choices(kernels));
    }
    if (fitting.size() > 1) {
        fail(ErrorKind::usage, Remedy{Remedy::Action::choose_compiled_kernel},
             "The compiler output has several kernels:{}", kernel_choices(fitting));
    }
    return fitting.front();
}

std::vector<std::pair<std::string, std::string>> knob_values(const CompiledKernel& kernel) {
    std::vector<std::pair<std::string, std::string>> values{
        {knob_key::regs, std::to_string(kernel.regs)}, {knob_key::smem, std::to_string(kernel.smem_bytes)}};
    for (const auto& [key, value] :
         {std::pair(knob_key::barriers, kernel.barriers), std::pair(knob_key::sgprs, kernel.sgprs),
          std::pair(knob_key::agprs, kernel.agprs)}) {
        if (value) {
            values.emplace_back(key, std::to_string(*value));
        }
    }
    return values;
}

std::string describe(const CompiledKernel& kernel) {
    const bool amd = kernel.vendor == Vendor::amd;
    std::string text = fmt::format("{}{}{}: {}", kernel.name, kernel.arch.empty() ? "" : " for ", kernel.arch,
                                   format_count(kernel.regs, amd ? "VGPR" : "register"));
    if (kernel.agprs > 0) {
        text += ", " + format_count(*kernel.agprs, "AGPR");
    }
    if (kernel.sgprs) {
        text += ", " + format_count(*kernel.sgprs, "SGPR");
    }
    text += fmt::format(", {} of {}", format_bytes(kernel.smem_bytes), amd ? "LDS" : "shared memory");
    if (kernel.spill_bytes > 0) {
        text += fmt::format(", {} spilled", format_bytes(kernel.spill_bytes));
    }
    return text;
}

} // namespace smscope
