#include "core/run/runner.h"

namespace smscope {

Source source_of(RunMethod method) {
    switch (method) {
    case RunMethod::measure:
        return Source::measured;
    case RunMethod::simulate:
        return Source::simulated;
    case RunMethod::replay:
        break;
    }
    return Source::estimated;
}

void drop_blocks(Trace& trace) {
    for (LaunchTrace& launch : trace.launches) {
        launch.blocks = {};
        launch.clocks = {};
        launch.inside = {};
        launch.detail = BlockDetail::unrecorded;
    }
}

} // namespace smscope
