#pragma once

#include "core/device/catalogue.h"
#include "core/trace/trace.h"

namespace smscope::test {

/// Makes a trace like a profiler's, on H100s: kernels with shapes but no blocks, and the host's side of them.
/// Times are in µs.
class MadeProfile {
public:
    struct Kernel {
        std::string name;
        Ticks start = 0;
        Ticks length = 0;
        std::optional<Ticks> issued; ///< As its call of 2 µs ends. By default 3 µs before the start.
        std::int64_t stream = 7;
        int device = 0;
        std::uint32_t grid = 1056; ///< One whole wave.
    };

    explicit MadeProfile(size_t gpus = 1) {
        trace_.devices.assign(gpus, find_device("h100"));
        trace_.processes = {"python"};
    }

    LaunchTrace& kernel(const Kernel& made) {
        const Ticks issued = made.issued.value_or(made.start - 3);
        const auto call = static_cast<CallId>(trace_.launches.size() + 1);
        host_.add({.kind = HostKind::call,
                   .time = in_ns(issued - 2, 2),
                   .label = {"cudaLaunchKernel"},
                   .call = call});
        LaunchTrace& launch = trace_.launches.emplace_back();
        launch.name = made.name;
        launch.source = Source::estimated;
        launch.detail = BlockDetail::on_demand;
        launch.device = made.device;
        launch.stream = made.stream;
        launch.call = call;
        launch.issued = 1000 * issued;
        launch.time = in_ns(made.start, made.length);
        launch.grid = Dim3{made.grid, 1, 1};
        launch.shape = BlockShape{.threads = {256, 1, 1}, .regs = 32};
        return launch;
    }

    void op(const char* name, Ticks start, Ticks length) {
        host_.add({.time = in_ns(start, length), .label = {name}});
    }

    void range(const std::string& name, Ticks start, Ticks length) {
        trace_.spans.push_back({.name = name, .time = in_ns(start, length)});
    }

    void copy(const char* name, Ticks start, Ticks length, std::int64_t bytes) {
        trace_.spans.push_back({.kind = Span::Kind::copy,
                                .name = name,
                                .time = in_ns(start, length),
                                .device = 0,
                                .track = 7,
                                .bytes = bytes});
    }

    /// Times stay as they were given, so the first kernel should start at 0.
    Trace finish() {
        trace_.host = host_.finish();
        return std::move(trace_);
    }

private:
    static TimeRange in_ns(Ticks start, Ticks length) { return {1000 * start, 1000 * (start + length)}; }

    Trace trace_;
    HostBuilder host_;
};

/// A kernel, a second of warm-up, and then five steps of 1 ms. In each, "gemm" runs for 400 µs, the GPU waits
/// for 300 µs while the host is in aten::item, and "relu" runs for 100 µs on a quarter of the SMs.
inline Trace training_profile(bool names_its_steps = true) {
    MadeProfile profile;
    profile.kernel({.name = "init", .start = 0, .length = 50});
    profile.copy("Memcpy HtoD (Pageable -> Device)", 100, 1000, 8'000'000);
    for (int step = 0; step < 5; ++step) {
        const Ticks start = 1'000'000 + 1000 * step;
        if (names_its_steps) {
            profile.range(fmt::format("ProfilerStep#{}", step), start, 1000);
        }
        profile.op("aten::mm", start + 90, 9);
        profile.kernel({.name = "gemm", .start = start + 100, .length = 400}).tags.op = "aten::mm";
        profile.op("aten::item", start + 110, 670);
        profile.op("aten::relu", start + 790, 9);
        profile.kernel({.name = "relu", .start = start + 800, .length = 100, .grid = 33}).tags.op =
            "aten::relu";
        profile.copy("Memcpy DtoH (Device -> Pinned)", start + 902, 2, 40'000);
    }
    return profile.finish();
}

} // namespace smscope::test
