#include "app/cli/command.h"

namespace smscope {

Command addSweepCommand(CLI::App& app) {
    return {app.add_subcommand("sweep"), [] { return 2; }};
}

} // namespace smscope
