#include "app/cli/terminal_io.h"

#include <cstdio>
#include <future>
#include <thread>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace smscope {
namespace {

/// The thread is left behind if no input ever comes, so std::async, which would wait for it, will not do.
std::future<std::string> readSomeInput() {
    std::packaged_task<std::string()> task([] {
        std::string bytes(size_t{1} << 18, '\0');
        const auto count = read(0, bytes.data(), static_cast<unsigned>(bytes.size()));
        bytes.resize(count > 0 ? static_cast<size_t>(count) : 0);
        return bytes;
    });
    auto input = task.get_future();
    std::thread(std::move(task)).detach();
    return input;
}

} // namespace

ProgramIo terminalIo() {
    const auto write = [](int stream, std::string_view bytes) {
        std::FILE* file = stream == 1 ? stdout : stderr;
        std::fwrite(bytes.data(), 1, bytes.size(), file);
        std::fflush(file);
    };
    const auto pending = std::make_shared<std::future<std::string>>();
    const auto nextInput = [pending]() -> std::optional<std::string> {
        if (!pending->valid()) {
            *pending = readSomeInput();
        }
        if (pending->wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
            return std::nullopt;
        }
        return pending->get();
    };
    return {.on_output = write, .next_input = nextInput};
}

} // namespace smscope
