#include "gpu/cuda/record/self_test.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "gpu/cuda/inject/exchange/twin_records.h"
#include "gpu/cuda/record/agent_files.h"
#include "gpu/record/assemble.h"
#include "gpu/record/program.h"
#include "gpu/record/spool_folder.h"
#include "gpu/system/shared_library.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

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

/// A context switch between the stub's reading and the probe's can part them, so a few blocks may differ.
bool agrees_with_probe(const LaunchTrace& launch, const SelfTestReport& report) {
    const auto& probed = report.probed_blocks;
    if (probed.empty() || launch.blocks.size() != probed.size()) {
        return false;
    }
    const std::int64_t tolerated_ns = 2'000 + 2 * report.timer_step_ns;
    const std::int64_t probe_origin =
        std::ranges::min(probed, {}, [](const auto& block) { return block[1]; })[1];
    const auto agreeing = std::ranges::count_if(launch.blocks, [&](const Block& block) {
        const auto& [sm, start, end] = probed.at(block.index);
        const auto is_near = [&](Ticks ours, std::int64_t probes) {
            return std::abs((ours - launch.time.start) - (probes - probe_origin)) <= tolerated_ns;
        };
        return block.sm == sm && is_near(block.start, start) && is_near(block.end, end);
    });
    return 10 * agreeing >= 9 * std::ssize(probed);
}

bool has_known_turns(const LaunchTrace& launch) {
    const Inside& inside = *launch.inside;
    return std::ranges::all_of(inside.warps, [&](const Warp& warp) {
        const auto turns = std::ranges::count(inside.ranges_of(warp.block), warp.index, &WarpRange::warp);
        return turns == 1 + warp.block % most_test_turns;
    });
}

std::string problem_inside(const Trace& trace, spool::Depth depth) {
    bool saw_turns = false;
    for (const LaunchTrace& launch : trace.launches) {
        const std::uint32_t warps_per_block = warps_in(launch.shape.value_or(BlockShape{}).threads);
        if (launch.inside->warps.size() != launch.blocks.size() * warps_per_block) {
            return fmt::format("Warps of {} were not recorded.", launch.name);
        }
        if (depth == spool::Depth::loops && launch.name.str().starts_with(looping_test_kernel)) {
            if (!has_known_turns(launch)) {
                return "The twins' turns differ from those that the kernel made.";
            }
            saw_turns = true;
        }
    }
    return depth == spool::Depth::loops && !saw_turns ? "Its kernels with loops were not seen." : "";
}

std::string problem_with(const Trace& trace, const SelfTestReport& recorded) {
    for (const Note& note : trace.notes) {
        if (severity_of(note) == Severity::error) {
            return worded(note, Voice::plain);
        }
    }
    for (const LaunchTrace& launch : trace.launches) {
        if (std::ssize(launch.blocks) != launch.grid->count()) {
            return fmt::format("Blocks of {} were not recorded. {}", launch.name,
                               join(worded(launch.notes, Voice::plain), " "));
        }
    }
    const auto probed = std::ranges::find_if(
        trace.launches, [](const auto& launch) { return launch.name == probed_test_kernel; });
    if (probed == trace.launches.end()) {
        return "Its kernels were not seen.";
    }
    if (probed->recorder == Recorder::twin && !agrees_with_probe(*probed, recorded)) {
        return "The twins' times differ from the probe's.";
    }
    return {};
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

/// Where a pass is remembered. Empty if the user has no cache.
std::filesystem::path cache_file(const std::string& subject) {
    const std::string name = fmt::format("smscope/self-test-{:016x}.json", std::hash<std::string>{}(subject));
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') {
        return std::filesystem::path(cache) / name;
    }
    const char* home = std::getenv("HOME");
    return home != nullptr ? std::filesystem::path(home) / ".cache" / name : "";
}

std::optional<RecorderCost> remembered_cost(const std::string& subject) {
    try {
        const Json saved = parse_json(read_file(cache_file(subject)), "The cache");
        if (saved.at("subject") == subject) {
            return RecorderCost{.host_ns_per_launch = saved.at("host_ns_per_launch"),
                                .gpu_ns_per_launch = saved.at("gpu_ns_per_launch"),
                                .gpu_ns_per_block = saved.at("gpu_ns_per_block")};
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the test is simply run again
    }
    return std::nullopt;
}

void remember_cost(const std::string& subject, const RecorderCost& cost) {
    try {
        std::filesystem::create_directories(cache_file(subject).parent_path());
        write_file(cache_file(subject), dump_json({{"subject", subject},
                                                   {"host_ns_per_launch", cost.host_ns_per_launch},
                                                   {"gpu_ns_per_launch", cost.gpu_ns_per_launch},
                                                   {"gpu_ns_per_block", cost.gpu_ns_per_block}},
                                                  2));
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the test is simply run again
    }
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

SelfTestResult judge_self_test(const SelfTestReport& untouched, const SelfTestReport& recorded,
                               const Trace& trace, spool::Depth depth) {
    if (untouched.checksums.empty() || recorded.checksums != untouched.checksums) {
        return {.problem = "Recording changed a kernel's results."};
    }
    std::string problem = problem_with(trace, recorded);
    if (problem.empty() && depth >= spool::Depth::warps) {
        problem = problem_inside(trace, depth);
    }
    return {.problem = std::move(problem),
            .cost = {.host_ns_per_launch = std::max(0.0, recorded.launch_ns - untouched.launch_ns),
                     .gpu_ns_per_launch = std::max(0.0, recorded.node_ns - untouched.node_ns),
                     .gpu_ns_per_block = std::max(0.0, recorded.block_ns - untouched.block_ns)}};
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
