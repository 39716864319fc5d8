// NVRTC compiles device code only, while people's files hold host code too. So a file is compiled in rounds:
// the host code on the lines that a round rejects is blanked out, until the rest compiles or only device code
// is left to blame. The host's standard headers are stood in for by standard_headers.cuh.

#include "gpu/cuda/kernel_file/compile.h"

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/scenario/expression.h"
#include "core/scenario/kernel_sources.h"
#include "core/scenario/resolve_launch.h"
#include "gpu/cuda/driver/driver.h"
#include "gpu/cuda/driver/gpu_info.h"
#include "gpu/cuda/kernel_file/host_code.h"
#include "gpu/kernel_file/argument_layout.h"
#include "gpu/kernel_file/source_text.h"

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>

namespace smscope {
namespace embedded {
std::string_view standard_headers();
std::string_view probe_header();
} // namespace embedded
namespace {

const SharedLibrary& nvrtc() {
    static const SharedLibrary library = [] {
        SharedLibrary found(library_names_for_driver("nvrtc"));
        // NVRTC looks for its built-ins on the loader's path only, which a wheel's folder is not on.
        std::error_code unreadable;
        for (const auto& file : std::filesystem::directory_iterator(found.path().parent_path(), unreadable)) {
            if (file.path().filename().string().starts_with("libnvrtc-builtins.so.")) {
                dlopen(file.path().c_str(), RTLD_LAZY | RTLD_LOCAL);
            }
        }
        return found;
    }();
    return library;
}

#define NVRTC(name) SMSCOPE_SYMBOL(nvrtc(), name)

/// Headers that a host compiler would have, and CUDA's own for the host. The runtime's are built into NVRTC.
// clang-format off
const std::vector<const char*> host_headers{
    "algorithm", "array", "assert.h", "cassert", "cfloat", "chrono", "climits", "cmath", "cstddef", "cstdint",
    "cstdio", "cstdlib", "cstring", "ctime", "float.h", "fstream", "inttypes.h", "iomanip", "iostream", "limits",
    "limits.h", "math.h", "memory", "numeric", "random", "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string",
    "string.h", "sys/time.h", "time.h", "type_traits", "unistd.h", "utility", "vector",
    "cublas_v2.h", "cublasLt.h", "cuda.h", "cuda_profiler_api.h", "cuda_runtime.h", "cuda_runtime_api.h", "cudnn.h",
    "cufft.h", "curand.h", "cusparse.h", "device_launch_parameters.h", "nvtx3/nvToolsExt.h",
    "thrust/device_vector.h", "thrust/host_vector.h"};
// clang-format on

struct NvrtcOutcome {
    bool succeeded = false;
    std::string log;
};

NvrtcOutcome run_nvrtc(const std::string& source, const std::string& path,
                       const std::vector<std::string>& options, const std::vector<std::string>& instances,
                       CompiledFile& result) {
    // libcu++ takes half a second to parse, so only the headers that need it bring it in.
    const std::string with_library =
        "#define SMSCOPE_WITH_LIBCUXX\n" + std::string(embedded::standard_headers());
    std::vector<const char*> headers;
    headers.reserve(host_headers.size());
    for (const std::string_view name : host_headers) {
        headers.push_back(name == "limits" || name == "type_traits" ? with_library.c_str()
                                                                    : embedded::standard_headers().data());
    }
    std::vector<const char*> names = host_headers;
    names.push_back("smscope/probe.cuh");
    headers.push_back(embedded::probe_header().data());
    nvrtcProgram program = nullptr;
    NVRTC(nvrtcCreateProgram)(&program, source.c_str(), path.c_str(), static_cast<int>(headers.size()),
                              headers.data(), names.data());
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                              NVRTC(nvrtcDestroyProgram));
    for (const std::string& instance : instances) {
        NVRTC(nvrtcAddNameExpression)(program, instance.c_str());
    }
    std::vector<const char*> arguments;
    std::ranges::transform(options, std::back_inserter(arguments), &std::string::c_str);
    const bool succeeded = NVRTC(nvrtcCompileProgram)(program, static_cast<int>(arguments.size()),
                                                      arguments.data()) == NVRTC_SUCCESS;
    const auto text_from = [&](auto get_size, auto get_text) {
        size_t size = 1;
        get_size(program, &size);
        std::string text(size, '\0');
        get_text(program, text.data());
        return std::string(text.data());
    };
    if (succeeded) {
        result.ptx = text_from(NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX));
        for (const std::string& instance : instances) {
            const char* entry = "";
            NVRTC(nvrtcGetLoweredName)(program, instance.c_str(), &entry);
            result.instances[instance] = entry;
        }
    }
    return {succeeded, text_from(NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog))};
}

std::vector<int> error_lines(const std::string& log, const std::string& path) {
    std::vector<int> lines;
    for (const std::string_view line : split(log, '\n')) {
        if (line.starts_with(path + "(") && line.find("error", path.size()) != std::string_view::npos) {
            lines.push_back(static_cast<int>(std::strtol(&line[path.size() + 1], nullptr, 10)));
        }
    }
    return lines;
}

/// The errors for which code was left out, if `log` now misses a name that this code may have declared.
/// NVRTC reports such a name as: identifier "name" is undefined.
std::string earlier_causes(const std::vector<std::pair<std::string, std::string>>& errors_by_head,
                           std::string_view log) {
    const auto quoted = split(log, '"');
    std::string causes;
    for (const auto& [head, error] : errors_by_head) {
        bool missed = head.starts_with('#') && log.find("undefined") != std::string_view::npos;
        for (size_t i = 1; i + 1 < quoted.size(); ++i) {
            missed |=
                quoted[i + 1].starts_with(" is undefined") && find_name(head, quoted[i]) != std::string::npos;
        }
        causes += missed ? error : "";
    }
    return causes;
}

/// Leaves in `device_code` what compiled, so that the next compile need not find the host code again.
void compile_cuda(std::string& device_code, const std::string& defines, const std::string& path,
                  const std::vector<std::string>& options, const std::vector<std::string>& instances,
                  CompiledFile& result) {
    if (const AgentComponent component = nvrtc_component(); !component.found) {
        fail(ErrorKind::usage, "NVRTC: {}", component.detail);
    }
    std::string source = device_code;
    // An error in code that was left out may be why a name is missing later.
    std::vector<std::pair<std::string, std::string>> errors_by_head;
    while (true) {
        const NvrtcOutcome outcome = run_nvrtc(defines + source, path, options, instances, result);
        if (outcome.succeeded) {
            device_code = source;
            return;
        }
        const auto removed = remove_host_code(source, error_lines(outcome.log, path));
        if (removed.empty()) {
            fail(ErrorKind::bad_input, "{} does not compile:\n{}{:.4000}",
                 std::filesystem::path(path).filename().string(), earlier_causes(errors_by_head, outcome.log),
                 trim(outcome.log));
        }
        for (const RemovedCode& code : removed) {
            const size_t at = outcome.log.find(fmt::format("{}({})", path, code.line));
            errors_by_head.emplace_back(code.head,
                                        outcome.log.substr(at, outcome.log.find('\n', at) + 1 - at));
        }
    }
}

/// The GPU's own architecture with its specific features, or the newest older one that NVRTC knows.
std::string architecture_option(const Architecture& arch) {
    const int own = compute_capability(arch);
    int count = 0;
    std::vector<int> known;
    if (nvrtc().loaded() && NVRTC(nvrtcGetNumSupportedArchs)(&count) == NVRTC_SUCCESS) {
        known.resize(static_cast<size_t>(count));
        NVRTC(nvrtcGetSupportedArchs)(known.data());
    }
    std::erase_if(known, [&](int other) { return other > own; });
    const int chosen = known.empty() ? own : std::ranges::max(known);
    return fmt::format("-arch=compute_{}{}", chosen, chosen == own && own >= 90 ? "a" : "");
}

std::vector<std::string> compile_options(const Launch& launch, const Architecture& arch) {
    std::vector<std::string> options{
        architecture_option(arch), "-std=c++20", "-default-device", "-w",
        "-I" + std::filesystem::absolute(kernel_file_of(launch).path).parent_path().string()};
    for (const std::string& folder : launch.include_dirs) {
        options.push_back("-I" + folder);
    }
    if (launch.detail == LaunchDetail::loops) {
        options.emplace_back("-lineinfo"); // It names the loops.
    }
    static const std::vector<std::filesystem::path> roots = nvidia_roots();
    for (const auto& root : roots) {
        options.push_back("-I" + (root / "include").string());
        options.push_back("-I" + (root / "include/cccl").string());
    }
    return options;
}

} // namespace

const CompiledFile& KernelCompiler::compile(const Scenario& scenario, size_t launch, const Device& device,
                                            const std::vector<std::string>& instances) {
    const Launch resolved = resolve_launch(scenario, launch, device);
    const std::string& path = kernel_file_of(resolved).path;
    const bool is_ptx = kernel_file_of(resolved).language == KernelFile::Language::ptx;
    const auto options = is_ptx ? std::vector<std::string>{} : compile_options(resolved, device.arch);
    // As options, defines would also reach NVRTC's own header, where a T or an N breaks it.
    const std::string defines = defines_as_text(resolved, variables_of(scenario, resolved, device.sm_count));
    std::string sources;
    for (const auto& source : kernel_sources(resolved)) {
        sources += fmt::format(" {} {}", source.string(), std::hash<std::string>{}(read_file(source)));
    }
    return files_.get(sources + defines + join(options, " ") + join(instances, " "), [&] {
        auto file = std::make_unique<CompiledFile>();
        if (is_ptx) {
            file->ptx = read_text_file(path);
        } else {
            std::string& source = device_code_.get(
                sources, [&] { return std::make_unique<std::string>(read_text_file(path)); });
            compile_cuda(source, defines, path, options, instances, *file);
        }
        file->id = std::to_string(std::hash<std::string>{}(file->ptx));
        file->kernels = parse_ptx(file->ptx);
        std::erase_if(file->kernels, [](const PtxFunction& function) { return !function.is_kernel; });
        return file;
    });
}

AgentComponent nvrtc_component() {
    if (!nvrtc().loaded()) {
        return {
            "NVRTC", false,
            fmt::format("Not found. Without it, .cu files cannot be compiled; .ptx files still work. Install "
                        "the CUDA Toolkit, or `pip install {}`.",
                        pip_package_for_driver("nvidia-cuda-nvrtc"))};
    }
    return {"NVRTC", true, nvrtc().path().string()};
}

} // namespace smscope
