#include "app/cli/command.h"

namespace smscope {

Command addReportCommand(CLI::App& app) {
    return {app.add_subcommand("report"), [] { return 2; }};
}

} // namespace smscope
