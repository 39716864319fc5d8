#include "app/cli/command.h"

namespace smscope {

Command addAgentCommand(CLI::App& app) {
    return {app.add_subcommand("agent"), [] { return 2; }};
}

} // namespace smscope
