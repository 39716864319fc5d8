#include "app/cli/knob_options.h"

#include "app/cli/common_options.h"
#include "app/cli/input.h"
#include "app/cli/terminal.h"
#include "core/device/catalogue.h"
#include "core/scenario/built_ins.h"
#include "core/scenario/custom_knobs.h"
#include "core/scenario/kernel_arg.h"
#include "core/scenario/knobs.h"

namespace smscope {
namespace {

constexpr const char* knobGroup = "Knobs";

/// "scale" for a kernel of that name or the file scale.cu, and "gemm" for that workload.
std::string nameAfterWorkload(const Launch& launch) {
    if (!launch.kernel.empty()) {
        return launch.kernel;
    }
    return std::filesystem::path(to_string(launch.workload)).stem().string();
}

/// "NAME" alone means NAME=1, as for a compiler.
void addDefine(Launch& launch, const std::string& define) {
    const size_t equals = define.find('=');
    launch.defines[define.substr(0, equals)] = equals == std::string::npos ? "1" : define.substr(equals + 1);
}

} // namespace

void KnobOptions::addTo(CLI::App& parser) {
    // The parser calls back in the order of declaration, which is the table's order of application.
    for (const KnobSpec& spec : knob_table()) {
        if (spec.placeholder != nullptr) {
            addKnob(parser, spec)->group(knobGroup);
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

CLI::Option* KnobOptions::addKnob(CLI::App& parser, const KnobSpec& spec) {
    const std::string flag = "--" + spec.flag_name();
    const auto remember = [this, &spec](const std::string& text) { m_knobs.emplace_back(spec.key, text); };
    if (spec.field.kind == KnobKind::flag) {
        return parser.add_flag_callback(flag, [remember] { remember("true"); }, spec.help);
    }
    return parser.add_option_function<std::string>(flag, remember, spec.help)
        ->type_name(spec.placeholder)
        ->take_last();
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
    Launch& launch = scenario.launches[launchIn(scenario)];
    const std::string workload = to_string(launch.workload);
    if (has(knob_key::workload) && is_kernel_file(launch) && !std::filesystem::exists(workload)) {
        fail(ErrorKind::io, "There is no kernel file {}.", workload);
    }
    for (const char* key : {knob_key::grid, knob_key::total_threads}) {
        const KnobSpec* spec = find_knob(scenario, key);
        if (has(key) && spec != nullptr && !takes_grid(launch)) {
            printRemark(fmt::format(
                "Note: --{} has no effect on {}, whose grid follows from --problem-size and --block.",
                spec->flag_name(), workload));
        }
    }
    if (!isFromFile && !is_spin(launch)) {
        launch.name = nameAfterWorkload(launch);
    }
    return scenario;
}

void KnobOptions::applyTo(Scenario& scenario) const {
    try {
        applyToLaunch(scenario, launchIn(scenario));
    } catch (const Error& error) {
        throw Error(ErrorKind::usage, error.what(), error.remedy());
    }
}

void KnobOptions::applyToLaunch(Scenario& scenario, size_t index) const {
    for (const std::string& assignment : m_customKnobs) {
        declare_knob(scenario, assignment);
    }
    if (has(knob_key::grid) && has(knob_key::total_threads) &&
        find_knob(scenario, knob_key::total_threads) != nullptr) {
        fail(ErrorKind::usage, "--grid follows from --total-threads, so give only one of the two.");
    }
    for (const auto& [key, text] : m_knobs) {
        set_knob(scenario, index, key, text);
    }
    if (has(knob_key::device) && !is_device_file(scenario.device)) {
        device_of(scenario); // A misspelt name is wrong usage, like any other bad knob.
    }
    Launch& launch = scenario.launches[index];
    if (!m_args.empty()) {
        std::ranges::for_each(m_args, parse_kernel_arg);
        launch.args = m_args;
    }
    launch.include_dirs.insert(launch.include_dirs.end(), m_includeDirs.begin(), m_includeDirs.end());
    for (const std::string& define : m_defines) {
        addDefine(launch, define);
    }
}

size_t KnobOptions::launchIn(const Scenario& scenario) const {
    return m_launch.empty() ? 0 : find_launch(scenario, m_launch);
}

OpenOptions KnobOptions::openOptions() const {
    OpenOptions options{.launch = m_launch, .time_unit = m_timeUnit, .clock_mhz = m_clockMhz};
    if (!m_scenarioFile.empty()) {
        options.scenario = loadScenarioArgument(m_scenarioFile);
    }
    // Applied here to find a bad value before any file is read. The launches are not known until then.
    KnobOptions forAnyLaunch = *this;
    forAnyLaunch.m_launch.clear();
    Scenario checked = default_scenario();
    forAnyLaunch.applyTo(checked);
    options.sm_count = checked.sm_count;
    if (has(knob_key::device)) {
        options.device = checked.device;
    }
    for (const auto& [key, text] : m_knobs) {
        if (!find_knob(key)->field.of_scenario) {
            options.knobs.emplace_back(key, text);
        }
    }
    return options;
}

bool KnobOptions::has(std::string_view key) const {
    return std::ranges::any_of(m_knobs, [&](const auto& knob) { return knob.first == key; });
}

} // namespace smscope
