#include "app/cli/command.h"

namespace smscope {

Command addCompareCommand(CLI::App& app) {
    return {app.add_subcommand("compare"), [] { return 2; }};
}

} // namespace smscope
