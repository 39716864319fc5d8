#include "gpu/agent/worker.h"

#include "core/base/json.h"
#include "core/device/device_json.h"
#include "core/scenario/scenario_file.h"
#include "gpu/agent/backend.h"
#include "gpu/agent/sent_files.h"
#include "gpu/system/channel.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace smscope {
namespace {

std::unique_ptr<Backend> make_backend() {
    if (std::getenv("SMSCOPE_AGENT_SIMULATE") != nullptr) {
        return make_simulated_backend();
    }
#if SMSCOPE_HAVE_CUDA
    return make_cuda_backend();
#else
    return nullptr;
#endif
}

constexpr const char* built_without_cuda =
    "This smscope-agent was built without CUDA, so nothing can be measured on this machine. Install an "
    "NVIDIA driver and run ./run again.";

Json answer(Backend* backend, const Json& request, Channel& channel, const Progress& progress) {
    const std::string op = request.value("op", "");
    if (op == "inventory") {
        return inventory_to_json(
            backend != nullptr
                ? backend->inventory()
                : AgentInventory{
                      .components = {
                          {"driver", false, built_without_cuda, {Remedy::Action::run_elsewhere}}}});
    }
    if (op != "device" && op != "kernels" && op != "run") {
        fail(ErrorKind::link, Remedy{Remedy::Action::install_agent, "PREFIX"},
             "This agent does not know the request '{}'.", op);
    }
    if (backend == nullptr) {
        throw Error(ErrorKind::no_gpu, built_without_cuda, {Remedy::Action::run_elsewhere});
    }
    RunOptions options = run_options_from_json(request);
    if (op == "device") {
        return device_to_json(backend->measure_device(options.gpu, progress));
    }
    Scenario scenario = scenario_from_json(request.at("scenario"), "The scenario");
    if (const std::string root = request.value("file_root", ""); !root.empty()) {
        const auto mirrored = [&](const std::string& path) { return mirrored_path(root, path).string(); };
        change_paths(scenario, mirrored);
        if (options.reference) {
            change_paths(*options.reference, mirrored);
        }
    }
    if (op == "kernels") {
        return signatures_to_json(
            backend->kernels(scenario, request.value("launch", size_t{0}), options.gpu));
    }
    check_has_code(scenario);
    channel.send_trace(backend->run(scenario, options, progress));
    return Json::object();
}

/// Compiler messages should name the client's files, not their mirrors.
Error without_root(const Error& error, const std::string& root) {
    std::string message = error.what();
    for (size_t at = 0; !root.empty() && (at = message.find(root, at)) != std::string::npos;) {
        message.erase(at, root.size());
    }
    return {error.kind(), message, error.remedy()};
}

} // namespace

int work() {
    std::signal(SIGINT, SIG_IGN);
    Channel channel(STDIN_FILENO, STDIN_FILENO);
    const std::unique_ptr<Backend> backend = make_backend();
    while (!channel.closed()) {
        const auto frame = channel.receive(-1);
        if (!frame || frame->type != FrameType::request) {
            continue;
        }
        channel.set_request(frame->request);
        // The supervisor sends nothing during a request but its cancellation.
        bool cancelled = false;
        const Progress progress{
            [&] { return cancelled = cancelled || channel.receive(0).has_value(); },
            [&](double fraction, std::string_view stage) { channel.send_progress(fraction, stage); }};
        const Json request = parse_json(frame->payload, "The request");
        try {
            channel.send_json(FrameType::result, answer(backend.get(), request, channel, progress));
        } catch (const Error& error) {
            channel.send(FrameType::error, encode_error(without_root(error, request.value("file_root", ""))));
        } catch (const std::exception& error) {
            channel.send(FrameType::error,
                         encode_error({ErrorKind::gpu_fault,
                                       fmt::format("The agent's GPU worker failed: {}", error.what())}));
        }
    }
    return 0;
}

} // namespace smscope
