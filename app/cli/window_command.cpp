#include "app/cli/command.h"

namespace smscope {

Command addWindowCommand(CLI::App& app) {
    return {&app, [] { return 2; }};
}

} // namespace smscope
