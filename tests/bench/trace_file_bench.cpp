#include "core/formats/formats.h"
#include "core/formats/open.h"
#include "core/trace/trace_file.h"
#include "tests/bench/measure.h"
#include "tests/support/scratch_directory.h"

#include <benchmark/benchmark.h>

namespace smscope::bench {
namespace {

/// A training run as PyTorch's profiler writes it. Each step has 1,000 launches of 300 kernels with long C++
/// names. Each launch has its call, its operator with input shapes, and three named ranges around it.
void write_training_profile(const std::string& path, std::int64_t launches) {
    std::ofstream file(path, std::ios::binary);
    file
        << R"({"deviceProperties":[{"id":0,"name":"NVIDIA H100","computeMajor":9,"computeMinor":0,"numSms":132}],)"
        << R"("traceEvents":[{"ph":"M"})";
    const auto range = [&](const std::string& name, std::int64_t start_us, int launches_in_it) {
        file << fmt::format(
            R"(,{{"ph":"X","cat":"user_annotation","name":"{}","pid":9,"tid":9,"ts":{},"dur":{}}})", name,
            start_us, 50 * launches_in_it - 1);
    };
    for (std::int64_t id = 0; id < launches; ++id) {
        const std::int64_t us = 7'000'000'000'000 + 50 * id;
        const std::int64_t kernel = id % 1000 * 7 % 300;
        const std::int64_t noise = id * 2654435761 % 997;
        if (id % 1000 == 0) {
            range(fmt::format("ProfilerStep#{}", id / 1000), us, 1000);
        }
        if (id % 500 == 0) {
            range(id % 1000 == 0 ? "forward" : "backward", us, 500);
        }
        if (id % 20 == 0) {
            range(fmt::format("model.layers.{}.self_attn", id % 500 / 20), us, 20);
        }
        file << fmt::format(
            R"(,{{"ph":"X","cat":"cpu_op","name":"aten::operator_{1}","pid":9,"tid":9,"ts":{2}.921,"dur":9.293,)"
            R"("args":{{"External id":{0},"Input Dims":[[64,{3},4096],[64,{3},4096],[]],"Ev Idx":{0}}}}})"
            R"(,{{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":9,"ts":{4}.387,"dur":4.{5:03},)"
            R"("args":{{"External id":{0},"cbid":211,"correlation":{0}}}}})",
            id, kernel % 40, us, 128 + id % 1000, us + 2, noise);
        file << fmt::format(
            R"(,{{"ph":"X","cat":"kernel","name":"void at::native::vectorized_elementwise_kernel<4, )"
            R"(at::native::CUDAFunctor_kind{1}<c10::BFloat16>, std::array<char*, 3ul> >(int, )"
            R"j(at::native::CUDAFunctor_kind{1}<c10::BFloat16>, std::array<char*, 3ul>)","pid":0,"tid":7,)j"
            R"("ts":{2}.{3:03},"dur":{4}.{3:03},"args":{{"External id":{0},"device":0,"context":1,"stream":7,)"
            R"("correlation":{0},"registers per thread":{5},"shared memory":{6},"grid":[{7},1,1],"block":[128,1,1]}}}})"
            "\n",
            id, kernel, us + 10, noise, 2 + (kernel + noise) % 30, 16 + kernel % 100, kernel % 4 * 1024,
            1 + 37 * kernel);
    }
    file << "]}";
}

struct OpenCost {
    double milliseconds = 0;
    double peak_bytes = 0;
};

OpenCost cost_of_opening(const std::string& path, Trace& trace) {
    trace = {};
    reset_peak_memory();
    const double before = process_bytes("VmRSS:");
    const double milliseconds = milliseconds_for([&] { trace = open_trace({path}); });
    return {milliseconds, process_bytes("VmHWM:") - before};
}

void open_million_launches(benchmark::State& state) {
    constexpr std::int64_t launches = 1'000'000;
    const test::ScratchDirectory scratch;
    write_training_profile(scratch / "run.json", launches);
    for ([[maybe_unused]] auto iteration : state) {
        Trace trace;
        const OpenCost json = cost_of_opening(scratch / "run.json", trace);
        const double save_ms = milliseconds_for([&] { save_trace(trace, scratch / "run.smtrace"); });
        const OpenCost saved = cost_of_opening(scratch / "run.smtrace", trace);
        const auto file_bytes = static_cast<double>(std::filesystem::file_size(scratch / "run.smtrace"));
        state.SetIterationTime(saved.milliseconds / 1000);
        state.counters = {{"launches", static_cast<double>(trace.launches.size())},
                          {"json_ms", json.milliseconds},
                          {"x_faster", json.milliseconds / saved.milliseconds},
                          {"save_ms", save_ms},
                          {"peak_bytes_a_launch", saved.peak_bytes / launches},
                          {"file_bytes_a_launch", file_bytes / launches}};
    }
}
BENCHMARK(open_million_launches)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);

/// Times `work` at two sizes. Linear work takes ten times as long at the larger.
void report_growth(benchmark::State& state, int size, const std::function<double(int)>& milliseconds_at) {
    for ([[maybe_unused]] auto iteration : state) {
        const double small_ms = milliseconds_at(size / 10);
        const double large_ms = milliseconds_at(size);
        state.SetIterationTime(large_ms / 1000);
        state.counters = {{"x_a_tenth", large_ms / small_ms}};
    }
}

void import_csv_with_scenario(benchmark::State& state) {
    report_growth(state, 100'000, [](int launches) {
        std::string csv = "launch,sm,start_ns,end_ns\n";
        OpenOptions options{.scenario = Scenario{.device = "h100"}};
        for (int i = 0; i < launches; ++i) {
            csv += fmt::format("k{},0,{},{}\n", i, 10 * i, 10 * i + 9);
            options.scenario->launches.push_back({.name = fmt::format("k{}", i)});
        }
        return milliseconds_for([&] { open_trace_bytes(csv, "blocks.csv", options); });
    });
}
BENCHMARK(import_csv_with_scenario)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);

void export_blocks_that_share_an_sm(benchmark::State& state) {
    report_growth(state, 1'000'000, [](int blocks) {
        Trace trace = uneven_trace(blocks);
        for (Block& block : trace.launches.front().blocks) {
            block = {.start = 0, .end = 1000, .index = block.index};
        }
        const auto write = format_to_write("blocks.json")->write;
        return milliseconds_for([&] { write(trace, [](std::string_view) {}, {}, {}); });
    });
}
BENCHMARK(export_blocks_that_share_an_sm)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace smscope::bench
