#include "app/cli/command.h"

namespace smscope {

Command addExportCommand(CLI::App& app) {
    return {app.add_subcommand("export"), [] { return 2; }};
}

} // namespace smscope
