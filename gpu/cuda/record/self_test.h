#pragma once

#include "gpu/cuda/record/recording_way.h"
#include "gpu/cuda/record/self_test_report.h"

// Before a recorder goes into someone's program on a new GPU or driver, it goes into one of ours. That
// program is run twice, once untouched, and the two runs and the trace must all agree. Their difference in
// time is the recorder's cost.
namespace smscope {

/// Those that a program with these variables would see. None if the driver does not start.
std::vector<VisibleGpu> visible_gpus(const std::vector<std::string>& environment);

SelfTestResult judge_self_test(const SelfTestReport& untouched, const SelfTestReport& recorded,
                               const Trace& trace, spool::Depth depth = spool::Depth::blocks);

/// Runs the test, unless the user's cache says that it has passed with this product, driver and recorder.
SelfTestResult remembered_self_test(const VisibleGpu& gpu, const RecordingWay& way,
                                    const std::vector<std::string>& environment,
                                    const RecordingVendor& vendor, const Progress& progress);

} // namespace smscope
