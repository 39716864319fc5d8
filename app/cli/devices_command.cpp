#include "app/cli/command.h"

namespace smscope {

Command addDevicesCommand(CLI::App& app) {
    return {app.add_subcommand("devices"), [] { return 2; }};
}

} // namespace smscope
