#include "gpu/cuda/kernel_file/signatures.h"

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/scenario/expression.h"
#include "core/scenario/resolve_launch.h"
#include "gpu/cuda/kernel_file/host_code.h"
#include "gpu/kernel_file/argument_layout.h"
#include "gpu/kernel_file/source_text.h"

#include <cxxabi.h>

#include <algorithm>

namespace smscope {
namespace {

struct ReadableKernel {
    std::string name;
    std::vector<std::string> parameters; ///< Empty where the entry's name holds no types.
};

ReadableKernel demangled_kernel(const std::string& entry) {
    const std::unique_ptr<char, decltype(&std::free)> text(
        entry.starts_with("_Z") ? abi::__cxa_demangle(entry.c_str(), nullptr, nullptr, nullptr) : nullptr,
        std::free);
    std::string_view whole = text ? text.get() : "";
    whole.remove_prefix(whole.starts_with("void ") ? 5 : 0);
    for (size_t open = whole.find('('); open != std::string_view::npos; open = whole.find('(', open + 1)) {
        if (closing_bracket(whole, open) == whole.size() - 1) {
            return {std::string(whole.substr(0, open)),
                    split_parameters(whole.substr(open + 1, whole.size() - open - 2))};
        }
    }
    return {entry, {}};
}

/// The spec's word for a C++ type; empty for one it has none for.
std::string spec_type(std::string_view declaration) {
    static const std::vector<std::pair<std::string_view, std::string_view>> words{
        {"double", "double"}, {"float", "float"},   {"float2", "float"},    {"float4", "float"},
        {"half", "half"},     {"__half", "half"},   {"__half2", "half"},    {"__nv_bfloat16", "bf16"},
        {"bool", "bool"},     {"size_t", "uint64"}, {"uint64_t", "uint64"}, {"int64_t", "int64"},
        {"uint32_t", "uint"}, {"int32_t", "int"},   {"uint8_t", "uint8"},   {"int8_t", "int8"},
        {"char", "int8"},     {"short", "int16"},   {"long", "int64"},      {"int", "int"},
        {"uint", "uint"},     {"unsigned", "int"}};
    for (const auto& [word, type] : words) {
        if (find_name(declaration, word) != std::string_view::npos) {
            return (find_name(declaration, "unsigned") != std::string_view::npos ? "u" : "") +
                   std::string(type);
        }
    }
    return {};
}

std::string suggest_argument(const PtxParameter& parameter, std::string_view declaration,
                             std::string_view length) {
    const std::string type = spec_type(declaration);
    // PTX alone does not tell a pointer from a 64-bit number.
    const bool is_pointer = declaration.empty() ? parameter.type == "u64"
                                                : declaration.find_first_of("*[") != std::string_view::npos;
    if (is_pointer) {
        const bool read_only = declaration.empty() || find_name(declaration, "const") < declaration.find('*');
        return fmt::format("{}{}[{}]=random", read_only ? "" : "out ", type.empty() ? "float" : type, length);
    }
    if (parameter.type.starts_with('f') || type == "half" || type == "bf16" || type == "bool") {
        const char* type_by_size = parameter.bytes == 8 ? "double" : "float";
        return (type.empty() ? type_by_size : type) + "=1";
    }
    if (!type.empty() || parameter.bytes == 4) {
        return fmt::format("{}={}", type.empty() ? "int" : type, parameter.bytes < 4 ? "1" : length);
    }
    // A struct whose fields are unknown gets zeros of its size.
    const bool in_words = parameter.bytes % 4 == 0;
    return "{" + join({parameter.bytes / (in_words ? 4 : 1), in_words ? "int=0" : "uint8=0"}, ", ") + "}";
}

/// A knob of the parameter's name, or else its default, or else float, true or 16.
std::string guess_template_argument(const std::string& parameter, const Scenario& scenario) {
    for (const CustomKnob& knob : scenario.knobs) {
        if (find_name(parameter, knob.name) != std::string::npos) {
            return knob.name;
        }
    }
    if (const size_t equals = parameter.find('='); equals != std::string::npos) {
        return std::string(trim(std::string_view(parameter).substr(equals + 1)));
    }
    if (parameter.starts_with("typename") || parameter.starts_with("class")) {
        return "float";
    }
    return parameter.starts_with("bool") ? "true" : "16";
}

/// An instance of the template to start from.
std::string guess_instance(const DeclaredKernel& kernel, const Scenario& scenario) {
    std::vector<std::string> arguments;
    for (const std::string& parameter : kernel.template_parameters) {
        arguments.push_back(guess_template_argument(parameter, scenario));
    }
    return fmt::format("{}<{}>", kernel.name, join(arguments, ", "));
}

std::vector<std::string> template_guesses(const Scenario& scenario, const Launch& launch) {
    std::vector<std::string> guesses;
    for (const DeclaredKernel& kernel : declared_kernels(read_text_file(kernel_file_of(launch).path))) {
        if (!kernel.template_parameters.empty()) {
            guesses.push_back(guess_instance(kernel, scenario));
        }
    }
    return guesses;
}

} // namespace

std::vector<std::string> suggest_arguments(const PtxFunction& kernel, const std::string& source_path,
                                           std::string_view length) {
    std::vector<std::string> declarations = demangled_kernel(kernel.name).parameters;
    if (declarations.empty()) {
        const auto declared = declared_kernels(read_text_file(source_path));
        const auto found = std::ranges::find(declared, kernel.name, &DeclaredKernel::name);
        if (found != declared.end()) {
            declarations = found->parameters;
        }
    }
    declarations.resize(kernel.parameters.size());
    std::vector<std::string> specs;
    for (size_t i = 0; i < declarations.size(); ++i) {
        specs.push_back(suggest_argument(kernel.parameters[i], declarations[i], length));
    }
    return specs;
}

std::vector<KernelSignature> list_kernels(KernelCompiler& compiler, const Scenario& scenario, size_t launch,
                                          const Device& device) {
    const std::string& path = kernel_file_of(scenario.launches.at(launch)).path;
    const std::string_view length = suggested_length(scenario);
    std::vector<KernelSignature> kernels;
    for (const PtxFunction& kernel : compiler.compile(scenario, launch, device, {}).kernels) {
        kernels.push_back({demangled_kernel(kernel.name).name, suggest_arguments(kernel, path, length)});
    }
    for (const std::string& guess : template_guesses(scenario, scenario.launches[launch])) {
        Scenario trial = scenario;
        trial.launches[launch].kernel = guess;
        kernels.push_back({guess, {}});
        try {
            kernels.back().suggested_args =
                suggest_arguments(choose_kernel(compiler, trial, launch, device).kernel, path, length);
        } catch (const Error&) {
            continue; // The user corrects the guess, and sees the error then.
        }
    }
    return kernels;
}

ChosenKernel choose_kernel(KernelCompiler& compiler, const Scenario& scenario, size_t launch,
                           const Device& device) {
    const Launch resolved = resolve_launch(scenario, launch, device);
    const std::string wanted = substitute(resolved.kernel, variables_of(scenario, resolved, device.sm_count));
    const bool is_template = wanted.find('<') != std::string::npos &&
                             kernel_file_of(resolved).language != KernelFile::Language::ptx;
    const CompiledFile& file = compiler.compile(
        scenario, launch, device, is_template ? std::vector{wanted} : std::vector<std::string>{});
    if (is_template) {
        const auto kernel = std::ranges::find(file.kernels, file.instances.at(wanted), &PtxFunction::name);
        if (kernel != file.kernels.end()) {
            return {file, *kernel, wanted};
        }
    }
    std::vector<std::string> names;
    std::vector<const PtxFunction*> matches;
    for (const PtxFunction& kernel : file.kernels) {
        const std::string& name = names.emplace_back(demangled_kernel(kernel.name).name);
        if (wanted.empty() || resolved.kernel == kernel.name || resolved.kernel == name ||
            name.ends_with("::" + resolved.kernel) || name.starts_with(resolved.kernel + "<")) {
            matches.push_back(&kernel);
        }
    }
    if (matches.size() == 1) {
        return {file, *matches.front(), demangled_kernel(matches.front()->name).name};
    }
    const std::string file_name = std::filesystem::path(kernel_file_of(resolved).path).filename().string();
    if (matches.size() > 1 && !wanted.empty()) {
        names.clear();
        std::ranges::transform(matches, std::back_inserter(names), &PtxFunction::name);
    }
    std::ranges::copy(template_guesses(scenario, resolved), std::back_inserter(names));
    if (names.empty()) {
        fail(ErrorKind::bad_input, "{} has no __global__ function.", file_name);
    }
    fail(ErrorKind::bad_input, Remedy{Remedy::Action::choose_kernel}, "{} It has: {}.",
         matches.empty() && !wanted.empty()
             ? fmt::format("{} has no kernel '{}'.{}", file_name, wanted, suggestion(wanted, names))
             : fmt::format("{} leaves a choice of kernels.", file_name),
         join(names, "; "));
}

} // namespace smscope
