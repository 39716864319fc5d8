#include "app/cli/knob_options.h"

#include "app/cli/common_options.h"
#include "app/cli/input.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/device/catalogue.h"
#include "core/scenario/custom_knobs.h"
#include "core/scenario/kernel_arg.h"
#include "core/scenario/knobs.h"
#include "core/scenario/resolve_launch.h"

namespace smscope {
namespace {

struct KnobFlag {
    const char* key;
    const char* value; ///< Null for a flag that takes none.
    const char* help;
};

// In the order in which they are applied: a workload resets its variant, size and tile.
constexpr KnobFlag knobFlags[] = {
    {"device", "NAME", "A product (h200), an architecture (sm_90) or a device file"},
    {"sm_count", "N", "Overrides the device's number of SMs"},
    {"workload", "NAME", "spin, vector-add, gemm, reduction, mandelbrot, ..., or a .cu or .ptx file"},
    {"variant", "NAME", "Which version of the workload"},
    {"size", "N", "The workload's problem size"},
    {"tile", "N", "Elements staged through shared memory"},
    {"block", "SHAPE", "Threads per block: 256 or 16x16"},
    {"grid", "SHAPE", "Blocks, for spin and kernel files; may be an expression"},
    {"regs", "N", "Registers per thread: exact for spin, a cap for others"},
    {"smem", "BYTES", "Shared memory per block, static plus dynamic: 44000 or 48K"},
    {"carveout", "PERCENT", "Preferred shared memory carveout"},
    {"smem_config", "BYTES", "What the SM is really configured with; overrides --carveout"},
    {"cluster", "SHAPE", "Blocks per cluster"},
    {"barriers", "N", "Named barriers per block"},
    {"duration_us", "US", "Block time, for spin and the simulator"},
    {"jitter_us", "US", "Blocks last up to this much longer"},
    {"early_exit", nullptr, "In spin, all warps but the first leave at once"},
    {"stream", "N", "The launch's stream"},
    {"priority", "N", "Lower runs first"},
    {"at_us", "US", "When the host issues the launch"},
    {"sgprs", "N", "AMD: scalar registers per wavefront"},
    {"agprs", "N", "AMD: accumulation registers per work-item"},
    {"wave", "32|64", "AMD RDNA: wave size"},
    {"cu_mode", nullptr, "AMD RDNA: CU mode"},
    {"kernel", "NAME", "The kernel in a file: scale or 'scale<float, 4>'"},
};

constexpr const char* knobGroup = "Knobs";

} // namespace

void KnobOptions::addTo(CLI::App& parser) {
    for (const KnobFlag& flag : knobFlags) {
        std::string name = fmt::format("--{}", flag.key);
        std::ranges::replace(name, '_', '-');
        // `export` and others have a --size of their own, for the image.
        if (name == "--size") {
            name = "--problem-size";
        }
        if (flag.value == nullptr) {
            parser
                .add_flag_callback(
                    name, [this, &flag] { m_knobs.emplace_back(flag.key, "true"); }, flag.help)
                ->group(knobGroup);
        } else {
            parser
                .add_option_function<std::string>(
                    name, [this, &flag](const std::string& text) { m_knobs.emplace_back(flag.key, text); },
                    flag.help)
                ->type_name(flag.value)
                ->group(knobGroup)
                ->take_last();
        }
    }
    const auto addList = [&](const char* name, std::vector<std::string>& list, const char* value,
                             const char* help) {
        parser.add_option(name, list, help)->type_name(value)->allow_extra_args(false)->group(knobGroup);
    };
    addList("--arg", m_args, "SPEC", "The kernel's next argument: int=n, 'float[n]=random', 'out float[n]'");
    addList("-D", m_defines, "NAME=VALUE", "A macro for the kernel file; may be an expression");
    addList("-I", m_includeDirs, "DIR", "An include folder for the kernel file");
    addList("--knob", m_customKnobs, "NAME=VALUES",
            "Declares or sets a knob for expressions: n=4096, TILE=8,16,32");
    parser.add_option("--launch", m_launch, "The launch that the knobs apply to; the first by default")
        ->type_name("NAME")
        ->group(knobGroup);
}

void KnobOptions::addForFilesTo(CLI::App& parser) {
    addTo(parser);
    parser
        .add_option("--scenario", m_scenarioFile, "Supplies the launches' shapes where the file lacks them")
        ->type_name("FILE");
    parser.add_option("--time-unit", m_timeUnit, "For a CSV whose header does not say")
        ->check(CLI::IsMember({"ns", "us", "ms", "s", "cycles"}));
    parser.add_option("--clock-mhz", m_clockMhz, "Turns a file in cycles into ns")
        ->check(numberBetween(0.001, 1e6))
        ->type_name("MHZ");
}

Scenario KnobOptions::scenario(const std::string& file) const {
    return turned(loadScenarioArgument(file), !file.empty());
}

Scenario KnobOptions::turned(Scenario scenario, bool isFromFile) const {
    applyTo(scenario);
    const Launch& chosen = scenario.launches[launchIn(scenario)];
    if (has("workload") && is_kernel_file(chosen) && !std::filesystem::exists(kernel_file_of(chosen).path)) {
        fail(ErrorKind::io, "There is no kernel file {}.", to_string(chosen.workload));
    }
    if (has("grid") && !takes_grid(chosen)) {
        printRemark(fmt::format(
            "Note: --grid has no effect on {}, whose grid follows from --problem-size and --block.",
            to_string(chosen.workload)));
    }
    if (Launch& launch = scenario.launches.front(); !isFromFile && !is_spin(launch)) {
        launch.name = launch.kernel.empty()
                          ? std::filesystem::path(to_string(launch.workload)).stem().string()
                          : launch.kernel;
    }
    return scenario;
}

void KnobOptions::applyTo(Scenario& scenario) const {
    try {
        const size_t index = launchIn(scenario);
        for (const std::string& assignment : m_customKnobs) {
            declare_knob(scenario, assignment);
        }
        for (const auto& [key, text] : m_knobs) {
            set_knob(scenario, index, key, text);
            if (key == "device" && !text.empty() && !to_lower(text).ends_with(".json")) {
                find_device(scenario.device); // A misspelt name is wrong usage, like any other bad knob.
            }
        }
        Launch& launch = scenario.launches[index];
        std::ranges::for_each(m_args, parse_kernel_arg);
        launch.args = m_args.empty() ? launch.args : m_args;
        launch.include_dirs.insert(launch.include_dirs.end(), m_includeDirs.begin(), m_includeDirs.end());
        for (const std::string& define : m_defines) {
            const size_t equals = define.find('=');
            launch.defines[define.substr(0, equals)] =
                equals == std::string::npos ? "1" : define.substr(equals + 1);
        }
    } catch (const Error& error) {
        throw Error(ErrorKind::usage, error.what(), error.remedy());
    }
}

size_t KnobOptions::launchIn(const Scenario& scenario) const {
    return m_launch.empty() ? 0 : find_launch(scenario, m_launch);
}

OpenOptions KnobOptions::openOptions() const {
    OpenOptions options{.launch = m_launch, .time_unit = m_timeUnit};
    if (m_clockMhz > 0) {
        options.clock_mhz = m_clockMhz;
    }
    if (!m_scenarioFile.empty()) {
        options.scenario = loadScenarioArgument(m_scenarioFile);
    }
    // Applied here only to find a bad value before any file is read.
    KnobOptions forAnyLaunch = *this;
    forAnyLaunch.m_launch.clear();
    Scenario checked = default_scenario();
    forAnyLaunch.applyTo(checked);
    options.sm_count = checked.sm_count;
    for (const auto& [key, text] : m_knobs) {
        if (key == "device") {
            options.device = text;
        } else if (key != "sm_count") {
            options.knobs.emplace_back(key, text);
        }
    }
    return options;
}

bool KnobOptions::has(std::string_view key) const {
    return std::ranges::any_of(m_knobs, [&](const auto& knob) { return knob.first == key; });
}

} // namespace smscope
