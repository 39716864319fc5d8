#include "app/cli/command.h"

namespace smscope {

Command addRecordCommand(CLI::App& app) {
    return {app.add_subcommand("record"), [] { return 2; }};
}

} // namespace smscope
