#include "app/cli/command.h"

namespace smscope {

Command addOccupancyCommand(CLI::App& app) {
    return {app.add_subcommand("occupancy"), [] { return 2; }};
}

} // namespace smscope
