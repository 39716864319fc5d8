#pragma once

#include "core/formats/open.h"
#include "core/scenario/knob_table.h"

#include <CLI/CLI.hpp>

namespace smscope {

/// The KNOBS of the command line. It must outlive the parser that it was added to.
class KnobOptions {
public:
    void addTo(CLI::App& parser);
    /// Also adds --scenario and --time-unit, for commands that read other people's files.
    void addForFilesTo(CLI::App& parser);

    /// The scenario in `file` (the default one if empty), with the knobs applied.
    [[nodiscard]] Scenario scenario(const std::string& file) const;
    /// The same for a scenario that is already loaded.
    [[nodiscard]] Scenario turned(Scenario scenario, bool isFromFile) const;
    void applyTo(Scenario& scenario) const;
    /// The index of the launch that the knobs apply to.
    [[nodiscard]] size_t launchIn(const Scenario& scenario) const;
    [[nodiscard]] OpenOptions openOptions() const;
    [[nodiscard]] bool has(std::string_view key) const;

private:
    CLI::Option* addKnob(CLI::App& parser, const KnobSpec& spec);
    void applyToLaunch(Scenario& scenario, size_t index) const;

    std::vector<std::pair<std::string, std::string>> m_knobs;
    std::vector<std::string> m_args;
    std::vector<std::string> m_defines;
    std::vector<std::string> m_includeDirs;
    std::vector<std::string> m_customKnobs;
    std::string m_launch;
    std::string m_scenarioFile;
    std::string m_timeUnit;
    std::optional<double> m_clockMhz;
};

} // namespace smscope
