#pragma once

#include "gpu/record/program.h"
#include "gpu/record/vendor.h"

namespace smscope {

struct RecordedRun {
    Trace trace; ///< With no launches if there were none, and a note that says so.
    ProgramEnd end;
};

/// How the program is run, and where news goes while it does.
struct RecordingHost {
    /// `is_baseline` marks the second run, whose input is empty and whose output nobody wants.
    std::function<ProgramEnd(const ProgramSpec&, bool is_baseline)> run;
    std::function<void(const Note&)> tell;
    Progress progress;
};

/// Runs the program and makes a trace of whatever it recorded, however it ended.
RecordedRun record_program(const RecordOptions& options, const RecordingVendor& vendor,
                           const RecordingHost& host);

} // namespace smscope
