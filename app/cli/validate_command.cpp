#include "app/cli/command.h"

namespace smscope {

Command addValidateCommand(CLI::App& app) {
    return {app.add_subcommand("validate"), [] { return 2; }};
}

} // namespace smscope
