#pragma once

#include "core/base/progress.h"
#include "core/formats/open.h"

#include <CLI/CLI.hpp>

#include <functional>

namespace smscope {

/// A subcommand whose options are declared. `run` is called if it was chosen, and returns the exit status.
struct Command {
    CLI::App* parser = nullptr;
    std::function<int()> run;
    /// For a command that runs a program: where its words go.
    std::vector<std::string>* program = nullptr;
};

Command addDevicesCommand(CLI::App& app);
Command addOccupancyCommand(CLI::App& app);
Command addSimulateCommand(CLI::App& app);
Command addRunCommand(CLI::App& app);
Command addRecordCommand(CLI::App& app);
Command addSweepCommand(CLI::App& app);
Command addValidateCommand(CLI::App& app);
Command addReportCommand(CLI::App& app);
Command addCompareCommand(CLI::App& app);
Command addExportCommand(CLI::App& app);
Command addAgentCommand(CLI::App& app);
/// Adds the options of `smscope [FILE...]` to the top-level parser, which it returns as `parser`.
Command addWindowCommand(CLI::App& app);

/// Cancels on Ctrl+C or SIGTERM, and shows progress on stderr when that is a terminal.
Progress terminalProgress();

/// Makes fonts and images usable, with or without a display. Commands that draw, or that start an
/// agent, call it first.
void ensureGui();
/// As ensureGui(), but on the user's display. Fails, saying how to export an image, if there is none.
void ensureDisplay();

/// Prints the trace's notes and its launches' on stderr.
void printNotes(const Trace& trace);

} // namespace smscope
