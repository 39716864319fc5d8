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
};

Command addDevicesCommand(CLI::App& app);
Command addOccupancyCommand(CLI::App& app);
Command addSimulateCommand(CLI::App& app);
Command addRunCommand(CLI::App& app);

/// Cancels on Ctrl+C, and shows progress on stderr when that is a terminal.
Progress terminalProgress();

/// Makes fonts and images usable, with or without a display. Commands that draw call it first.
void ensureGui();

} // namespace smscope
