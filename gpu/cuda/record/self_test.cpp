#include "gpu/cuda/record/self_test.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "gpu/cuda/record/agent_files.h"
#include "gpu/cuda/record/self_test_cache.h"
#include "gpu/record/assemble.h"
#include "gpu/record/program.h"
#include "gpu/record/spool_folder.h"
#include "gpu/system/shared_library.h"

#include <unistd.h>

#include <chrono>

namespace smscope {
namespace {

/// Fails with its last words if it does not end well, and soon.
Json ask_another_agent(std::vector<std::string> arguments, const std::vector<std::string>& environment) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    std::map<int, std::string> printed;
    arguments.insert(arguments.begin(), executable_path());
    const ProgramEnd end =
        run_on_pipes({.command = std::move(arguments), .environment = environment},
                     {.on_output = [&](int stream, std::string_view bytes) { printed[stream].append(bytes); },
                      .next_input = [] { return std::optional(std::string()); },
                      .wants_stop = [&] { return std::chrono::steady_clock::now() > deadline; }});
    if (end.interrupted) {
        fail(ErrorKind::timeout, "Its kernels did not end.");
    }
    if (end.exit_status != 0) {
        fail(ErrorKind::gpu_fault, "It ended with status {}. {}", end.exit_status,
             trim(printed[STDERR_FILENO]));
    }
    return parse_json(printed[STDOUT_FILENO], "Its report");
}

SelfTestResult run_self_test(const VisibleGpu& gpu, const RecordingWay& way,
                             const std::vector<std::string>& environment, const RecordingVendor& vendor) {
    try {
        const char* flag = way.depth >= spool::Depth::warps ? self_test_inside_flag : self_test_flag;
        const std::vector<std::string> arguments{flag, std::to_string(gpu.ordinal)};
        const auto untouched = ask_another_agent(arguments, environment).get<SelfTestReport>();
        const Injection injection = injection_for(way, settings_for({}), environment);
        const SpoolFolder folder(injection);
        const auto recorded = ask_another_agent(arguments, folder.environment()).get<SelfTestReport>();
        return judge_self_test(untouched, recorded, assemble_trace(folder.read(), injection, vendor),
                               way.depth);
    } catch (const std::exception& error) {
        return {.problem = error.what()};
    }
}

/// Changes when the file is replaced.
std::string identity_of(const std::filesystem::path& file) {
    std::error_code missing;
    const auto target = std::filesystem::canonical(file, missing);
    return fmt::format("{} {} {}", target.string(), std::filesystem::file_size(target, missing),
                       std::filesystem::last_write_time(target, missing).time_since_epoch().count());
}

} // namespace

std::vector<VisibleGpu> visible_gpus(const std::vector<std::string>& environment) {
    try {
        std::vector<VisibleGpu> gpus;
        for (const Json& gpu : ask_another_agent({list_gpus_flag}, environment)) {
            gpus.push_back({.ordinal = static_cast<int>(gpus.size()),
                            .name = gpu.at("name"),
                            .compute_capability = gpu.at("compute_capability"),
                            .cuda_version = gpu.at("cuda_version")});
        }
        return gpus;
    } catch (const Error&) {
        return {};
    }
}

SelfTestResult remembered_self_test(const VisibleGpu& gpu, const RecordingWay& way,
                                    const std::vector<std::string>& environment,
                                    const RecordingVendor& vendor, const Progress& progress) {
    const std::string subject =
        fmt::format("{}, method {}, depth {}; {}; {}; {}", gpu.name, static_cast<int>(way.method),
                    static_cast<int>(way.depth), identity_of(SharedLibrary({"libcuda.so.1"}).path()),
                    identity_of(way.library), identity_of(injected_library()));
    if (const std::optional<RecorderCost> cost = remembered_cost(subject)) {
        return {.cost = *cost};
    }
    progress.step(-1, "Testing the recorder on this GPU");
    SelfTestResult result = run_self_test(gpu, way, environment, vendor);
    // A failure may only mean that the GPU was full or busy.
    if (result.problem.empty()) {
        remember_cost(subject, result.cost);
    }
    return result;
}

} // namespace smscope
