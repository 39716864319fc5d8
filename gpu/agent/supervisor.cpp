#include "gpu/agent/supervisor.h"

#include "core/base/json.h"
#include "core/base/version.h"
#include "gpu/agent/sent_files.h"
#include "gpu/agent/worker_process.h"
#include "gpu/record/record_request.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <deque>

namespace smscope {
namespace {

using Clock = std::chrono::steady_clock;

/// Long enough for a first start of the driver, which a knob turned early must not cut short.
constexpr std::chrono::seconds patience_after_cancel{4};
/// On top of the request's own time-out, which the worker watches: this only catches a hung driver.
constexpr std::chrono::seconds patience_with_silence{180};

class Supervisor {
public:
    void serve() {
        client_.send_json(FrameType::hello, {{"protocol", protocol_version}, {"version", version()}});
        while (!client_.closed()) {
            if (backlog_.empty()) {
                take_client_frame(client_.receive(-1));
                continue;
            }
            const Frame frame = std::move(backlog_.front());
            backlog_.pop_front();
            client_.set_request(frame.request);
            try {
                handle(frame);
            } catch (const Error& error) {
                client_.send(FrameType::error, encode_error(error));
            } catch (const std::exception& error) {
                client_.send(
                    FrameType::error,
                    encode_error({ErrorKind::link, fmt::format("The agent failed: {}", error.what())}));
            }
        }
    }

private:
    void take_client_frame(std::optional<Frame> frame) {
        if (frame && frame->type == FrameType::cancel) {
            std::erase_if(backlog_, [&](const Frame& waiting) {
                return waiting.request == frame->request && waiting.type == FrameType::request;
            });
        } else if (frame) {
            backlog_.push_back(std::move(*frame));
        }
    }

    void handle(const Frame& frame) {
        if (frame.type == FrameType::file) {
            files_.store(frame.payload);
        } else if (frame.type == FrameType::request) {
            Json request = parse_json(frame.payload, "The request");
            if (request.value("op", "") == "record") {
                // The worker's context would count as another process on the GPU, and holds memory.
                worker_.reset();
                serve_record(request, client_);
                return;
            }
            if (request.value("files_sent", false)) {
                request["file_root"] = files_.root().string();
            }
            delegate(request);
        }
    }

    void delegate(const Json& request) {
        if (worker_ && !worker_->channel().receive(0) && worker_->channel().closed()) {
            worker_.reset();
        }
        if (!worker_) {
            worker_.emplace();
        }
        Channel& worker = worker_->channel();
        worker.set_request(client_.request());
        worker.send_json(FrameType::request, request);

        const auto patience =
            patience_with_silence +
            std::chrono::seconds(static_cast<std::int64_t>(request.value("timeout_s", 0.0)));
        auto deadline = Clock::now() + patience;
        bool cancelled = false;
        while (!client_.closed()) {
            while (const auto frame = worker.receive(0)) {
                if (relay(*frame)) {
                    return;
                }
                deadline = cancelled ? deadline : Clock::now() + patience;
            }
            while (auto frame = client_.receive(0)) {
                if (frame->type == FrameType::cancel && frame->request == client_.request()) {
                    worker.send(FrameType::cancel, "");
                    cancelled = true;
                    deadline = Clock::now() + patience_after_cancel;
                }
                take_client_frame(std::move(frame));
            }
            if (worker.closed() || Clock::now() > deadline) {
                give_up_on_worker(cancelled);
            }
            std::array<pollfd, 2> inputs{{{worker.input_fd(), POLLIN, 0}, {client_.input_fd(), POLLIN, 0}}};
            poll(inputs.data(), inputs.size(), 200);
        }
    }

    /// Returns whether the frame ends the request.
    bool relay(const Frame& frame) {
        if (frame.type == FrameType::error) {
            const ErrorKind kind = decode_error(frame.payload).kind();
            // A faulted context is lost for the life of its process, and so is a driver that failed to start.
            if (kind == ErrorKind::gpu_fault || kind == ErrorKind::timeout || kind == ErrorKind::no_gpu) {
                client_.send(frame.type, frame.payload);
                worker_.reset();
                return true;
            }
        }
        client_.send(frame.type, frame.payload);
        return frame.type == FrameType::error || frame.type == FrameType::result;
    }

    [[noreturn]] void give_up_on_worker(bool cancelled) {
        const bool died = worker_->channel().closed();
        const std::string ending = worker_->stop();
        worker_.reset();
        if (cancelled) {
            fail(ErrorKind::cancelled, "Cancelled.");
        }
        fail(died ? ErrorKind::gpu_fault : ErrorKind::timeout,
             "The agent's GPU worker {}. The next run starts a new one.",
             died ? ending : "stopped answering");
    }

    Channel client_{STDIN_FILENO, STDOUT_FILENO};
    std::deque<Frame> backlog_;
    SentFiles files_;
    std::optional<WorkerProcess> worker_;
};

} // namespace

int supervise() {
    if (isatty(STDIN_FILENO) != 0) {
        fail(ErrorKind::usage, "This program talks to smscope over a pipe, not a terminal. With --via, leave "
                               "out -t. See --help.");
    }
    // A handler, unlike SIG_IGN, is not inherited by recorded programs. Ctrl+C reaches the whole process
    // group, and it is the client that decides what it means.
    for (const int signal : {SIGPIPE, SIGINT}) {
        std::signal(signal, [](int) {});
    }
    Supervisor().serve();
    return 0;
}

} // namespace smscope
