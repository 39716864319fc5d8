#include "core/formats/compiler_output.h"

#include "core/base/units.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/numbers.h"
#include "core/formats/unusable.h"
#include "core/scenario/knob_keys.h"

#include <algorithm>

namespace smscope {
namespace {

/// Places in a list of kernels.
using KernelPlaces = std::vector<size_t>;

std::string kernel_choices(const std::vector<CompiledKernel>& kernels, const KernelPlaces& places) {
    constexpr size_t most = 20;
    std::string choices;
    for (size_t i = 0; i < std::min(places.size(), most); ++i) {
        choices += fmt::format("\n  {}. {}", places[i] + 1, describe(kernels[places[i]]));
    }
    return places.size() > most ? fmt::format("{}\n  and {} more", choices, places.size() - most) : choices;
}

KernelPlaces kernels_named(const std::vector<CompiledKernel>& kernels, std::string_view name) {
    if (const auto number = whole_number_in(name, 1, std::ssize(kernels))) {
        return {static_cast<size_t>(*number - 1)};
    }
    KernelPlaces exact;
    KernelPlaces partly;
    for (size_t i = 0; i < kernels.size(); ++i) {
        if (!name.empty() && (kernels[i].name == name || kernels[i].symbol == name)) {
            exact.push_back(i);
        }
        if (kernels[i].name.find(name) != std::string::npos ||
            kernels[i].symbol.find(name) != std::string::npos) {
            partly.push_back(i);
        }
    }
    return exact.empty() ? partly : exact;
}

/// How far a build is from being the one that the GPU runs. An NVIDIA GPU takes the newest that is no newer
/// than itself: as it is within its generation, and otherwise compiled again from PTX. An AMD GPU takes only
/// its own.
int build_distance(std::string_view built_for, std::string_view gpu) {
    constexpr int cannot_run = 10'000;
    if (built_for.empty() || built_for == gpu) {
        return 0;
    }
    const auto capability = [](std::string_view arch) {
        return arch.starts_with("sm_") ? whole_number_in(arch.substr(3), 0, cannot_run - 1) : std::nullopt;
    };
    const auto built = capability(built_for);
    const auto running = capability(gpu);
    if (!built || !running) {
        return 2 * cannot_run;
    }
    return static_cast<int>(*built < *running ? *running - *built : cannot_run + *built - *running);
}

} // namespace

std::vector<CompiledKernel> load_compiler_output(const std::filesystem::path& path) {
    const Progress progress;
    InputFile file(path, progress);
    refuse_known_binary(file);
    return parse_compiler_output(file.text(), file.origin());
}

CompiledKernel pick_kernel(const std::vector<CompiledKernel>& kernels, std::string_view name,
                           std::string_view arch) {
    KernelPlaces fitting = kernels_named(kernels, name);
    if (fitting.empty()) {
        fail(ErrorKind::usage, "The compiler output has no kernel named {}. It has:{}", excerpt(name),
             kernel_choices(kernels, kernels_named(kernels, "")));
    }
    if (!arch.empty()) {
        const auto distance = [&](size_t place) { return build_distance(kernels[place].arch, arch); };
        const int nearest = distance(std::ranges::min(fitting, {}, distance));
        std::erase_if(fitting, [&](size_t place) { return distance(place) > nearest; });
    }
    if (fitting.size() > 1) {
        fail(ErrorKind::usage, Remedy{Remedy::Action::choose_compiled_kernel},
             "The compiler output has several kernels:{}", kernel_choices(kernels, fitting));
    }
    return kernels[fitting.front()];
}

std::vector<std::pair<std::string, std::string>> knob_values(const CompiledKernel& kernel) {
    std::vector<std::pair<std::string, std::string>> values;
    for (const auto& [key, shape] :
         {std::pair(knob_key::block, kernel.block), std::pair(knob_key::grid, kernel.grid),
          std::pair(knob_key::cluster, kernel.cluster)}) {
        if (shape) {
            values.emplace_back(key, to_string(*shape));
        }
    }
    values.emplace_back(knob_key::regs, std::to_string(kernel.regs));
    values.emplace_back(knob_key::smem, std::to_string(kernel.smem_bytes));
    for (const auto& [key, value] :
         {std::pair(knob_key::barriers, kernel.barriers), std::pair(knob_key::sgprs, kernel.sgprs),
          std::pair(knob_key::agprs, kernel.agprs), std::pair(knob_key::smem_config, kernel.smem_config),
          std::pair("wave", kernel.wave)}) {
        if (value) {
            values.emplace_back(key, std::to_string(*value));
        }
    }
    if (kernel.cu_mode) {
        values.emplace_back("cu_mode", "true");
    }
    return values;
}

std::string describe(const CompiledKernel& kernel) {
    const bool amd = kernel.vendor == Vendor::amd;
    const Words words = words_for({.vendor = kernel.vendor});
    std::string text = fmt::format("{}{}{}: ", kernel.name, kernel.arch.empty() ? "" : " for ", kernel.arch);
    if (kernel.grid) {
        text += format_count(kernel.grid->count(), words.block) + ", ";
    }
    if (kernel.block) {
        text += format_count(kernel.block->count(), words.thread) + ", ";
    }
    text += kernel.regs > 0 ? format_count(kernel.regs, amd ? "VGPR" : "register")
                            : fmt::format("unknown {}", words.registers);
    if (kernel.agprs > 0) {
        text += ", " + format_count(*kernel.agprs, "AGPR");
    }
    if (kernel.sgprs) {
        text += ", " + format_count(*kernel.sgprs, "SGPR");
    }
    text += fmt::format(", {} of {}", format_bytes(kernel.smem_bytes), words.smem);
    if (kernel.spill_bytes > 0) {
        text += fmt::format(", {} spilled", format_bytes(kernel.spill_bytes));
    }
    return text;
}

} // namespace smscope
