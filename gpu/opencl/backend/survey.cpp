#include "gpu/opencl/backend/survey.h"

#include "gpu/opencl/probe/verdict.h"
#include "gpu/opencl/workloads/workloads.h"

#include <algorithm>

namespace smscope::opencl {
namespace {

constexpr int launches_per_attempt = 5;
constexpr int most_attempts = 4;
/// Each attempt's launches are this many times as long as the last one's.
constexpr int lengthening = 4;
/// For the first attempt with a clock whose rate is not stated.
constexpr double guessed_mhz = 2000;

/// More groups than the device holds at once, for a few milliseconds in all.
Launch filling_launch(const Device& device) {
    constexpr std::uint32_t groups_per_unit = 16;
    const auto items = static_cast<std::uint32_t>(std::min(256, device.arch.max_threads_per_block));
    return {.grid = Dim3{groups_per_unit * static_cast<std::uint32_t>(device.sm_count)},
            .block = {.threads = {items}, .regs = 32},
            .duration_us = device.arch.vendor == Vendor::processor ? 250.0 : 1000.0};
}

void add_samples(OpenedDevice& opened, const Launch& launch, std::vector<SpinSample>& samples) {
    const std::unique_ptr<Job> job = make_spin_job(opened, launch);
    if (!job->kernel().has_probe()) {
        fail(ErrorKind::bad_input, "{}", job->kernel().why_not_probed());
    }
    const auto run = [&](Pass pass) {
        const Buffer& records = fresh_records(opened.context, "survey", *launch.grid);
        const TimeRange event = run_job(opened.context, *job, pass, &records);
        return SpinSample{download_records(records, *launch.grid), event};
    };
    run(Pass::warm_up);
    std::generate_n(std::back_inserter(samples), launches_per_attempt, [&] { return run(Pass::measured); });
}

Verdict try_probe(OpenedDevice& opened, const Dialect& dialect) {
    const double mhz = dialect.nominal_mhz > 0 ? dialect.nominal_mhz : guessed_mhz;
    opened.probe = Calibration{.dialect = dialect, .ns_per_tick = 1000 / mhz};
    Launch launch = filling_launch(opened.device);
    std::vector<SpinSample> samples;
    for (int attempt = 1;; ++attempt) {
        add_samples(opened, launch, samples);
        Verdict verdict = judge_spins(samples, dialect, opened.device.sm_count);
        if (!verdict.is_worth_retrying || attempt == most_attempts) {
            return verdict;
        }
        launch.duration_us *= lengthening;
    }
}

Verdict check_probe(OpenedDevice& opened) {
    const auto failed = [](std::string detail) {
        return Verdict{.check = {.checks = {{"probe", false, std::move(detail)}}}};
    };
    const std::optional<Dialect> dialect = dialect_for(opened.device.arch);
    if (!dialect) {
        return failed(
            "There is a probe only for NVIDIA's GPUs, for AMD's with AMD's driver, and for PoCL on x86.");
    }
    try {
        Verdict verdict = try_probe(opened, *dialect);
        std::vector<CheckResult>& checks = verdict.check.checks;
        checks.insert(checks.begin(),
                      {"probe", true, fmt::format("The probe for {} compiles and runs.", dialect->name)});
        return verdict;
    } catch (const Error& error) {
        // After these the context is still sound.
        if (error.kind() != ErrorKind::bad_input && error.kind() != ErrorKind::does_not_fit) {
            throw error.within("The self-check");
        }
        return failed(fmt::format("The probe for {} does not run: {:.400}", dialect->name, error.what()));
    }
}

/// The quickest of a few launches of one group.
double measure_ns_per_count(OpenedDevice& opened) {
    constexpr double counts = 500'000;
    opened.ns_per_count = 1;
    const std::unique_ptr<Job> job =
        make_spin_job(opened, {.grid = Dim3{}, .block = {.threads = {1}}, .duration_us = counts / 1000});
    Ticks least_ns = max_ticks;
    for (int launch = 0; launch < launches_per_attempt; ++launch) {
        least_ns = std::min(least_ns, run_job(opened.context, *job, Pass::measured, nullptr).length());
    }
    return static_cast<double>(std::max<Ticks>(least_ns, 1000)) / counts;
}

} // namespace

void survey(OpenedDevice& opened, const Progress& progress) {
    progress.step(-1, "Checking the probe");
    Verdict verdict = check_probe(opened);
    opened.check = std::move(verdict.check);
    if (opened.check.passed()) {
        label_units(verdict.calibration, opened.device);
        opened.probe = std::move(verdict.calibration);
    } else {
        opened.probe.reset();
        opened.ns_per_count = measure_ns_per_count(opened);
    }
}

} // namespace smscope::opencl
