#include "core/client/gpu_runner.h"

#include "core/base/file.h"
#include "core/client/incoming_trace.h"
#include "core/device/device_json.h"
#include "core/scenario/kernel_sources.h"
#include "core/scenario/pinned_device.h"
#include "core/scenario/reference.h"
#include "core/scenario/scenario_file.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

Scenario with_absolute_paths(Scenario scenario) {
    change_paths(scenario, [](const std::string& path) {
        return std::filesystem::absolute(path).lexically_normal().generic_string();
    });
    return scenario;
}

/// The payloads of the files that the agent does not hold as they now are. Adds those to `held`.
std::vector<std::string> files_to_send(const Scenario& scenario, std::map<std::string, size_t>& held) {
    std::vector<std::string> payloads;
    for (const std::filesystem::path& path : files_needed_by(scenario)) {
        const std::string bytes = read_file(path);
        const size_t hash = std::hash<std::string>{}(bytes);
        size_t& held_hash = held[path.generic_string()];
        if (held_hash != hash) {
            held_hash = hash;
            payloads.push_back(path.generic_string() + '\0' + bytes);
        }
    }
    return payloads;
}

} // namespace

AgentInventory GpuRunner::inventory(const Progress& progress) {
    return inventory_from_json(link_.request({{"op", "inventory"}}, {}, progress));
}

Device GpuRunner::measure_device(int gpu, const Progress& progress) {
    return device_from_json(link_.request({{"op", "device"}, {"gpu", gpu}}, {}, progress), "The agent's GPU",
                            UnknownKeys::skip);
}

Trace GpuRunner::run(const Scenario& scenario, const RunOptions& options, const Progress& progress) {
    check_has_code(scenario);
    if (!std::isfinite(options.timeout_s) || options.timeout_s <= 0) {
        fail(ErrorKind::usage, "A time-out is a number of seconds above 0, not {}.", options.timeout_s);
    }
    RunOptions sent = options;
    sent.reference = reference_for(scenario, options.reference);
    Json body = run_options_to_json(sent);
    body["op"] = "run";
    IncomingTrace incoming(link_);
    request_with_scenario(
        std::move(body), scenario, [&](const Frame& frame) { incoming.take(frame); }, progress);
    Trace trace = incoming.finish();
    if (!sent.reference && std::ranges::any_of(scenario.launches, is_kernel_file)) {
        references_.push_back(scenario);
    }
    // The agent saw its own paths. The device is the one that ran, so that simulating this again compares.
    trace.scenario = scenario;
    if (const Device& gpu = trace.devices.at(0); !gpu.id.empty()) {
        name_device_in(*trace.scenario, gpu);
    }
    return trace;
}

std::optional<Scenario> GpuRunner::reference_for(const Scenario& scenario,
                                                 const std::optional<Scenario>& preferred) const {
    const auto fits = [&](const Scenario& reference) { return poses_same_problem(scenario, reference); };
    if (preferred && fits(*preferred)) {
        return with_absolute_paths(*preferred);
    }
    const auto first = std::ranges::find_if(references_, fits);
    return first == references_.end() ? std::nullopt : std::optional(with_absolute_paths(*first));
}

std::vector<KernelSignature> GpuRunner::kernels(const Scenario& scenario, size_t launch, int gpu,
                                                const Progress& progress) {
    return signatures_from_json(
        request_with_scenario({{"op", "kernels"}, {"launch", launch}, {"gpu", gpu}}, scenario, {}, progress));
}

Json GpuRunner::request_with_scenario(Json body, const Scenario& scenario,
                                      const AgentLink::FrameHandler& on_frame, const Progress& progress) {
    const Scenario sent = with_absolute_paths(scenario);
    body["scenario"] = scenario_to_json(sent);
    body["files_sent"] = link_.is_remote();

    // Forgotten unless the request succeeds, since only then are the files known to have arrived.
    auto held = std::exchange(sent_files_, {});
    if (!link_.is_connected()) {
        held.clear();
    }
    const auto files = link_.is_remote() ? files_to_send(sent, held) : std::vector<std::string>();
    Json result = link_.request(body, on_frame, progress, files);
    sent_files_ = std::move(held);
    return result;
}

} // namespace smscope
