#pragma once

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/formats/open.h"
#include "core/scenario/scenario_file.h"

namespace smscope::test {

/// One of the H200 recordings, with the scenario that was run.
inline Trace h200_recording(const std::string& name) {
    static const Json cases = parse_json(read_file("tests/data/h200/cases.json"), "cases.json");
    return open_trace({"tests/data/h200/blocks/" + name + ".csv.gz"},
                      {.scenario = scenario_from_json(cases.at(name).at("scenario"), name)});
}

inline Trace imported_sample(const std::string& name, const OpenOptions& options = {}) {
    return open_trace({"tests/data/imports/" + name}, options);
}

} // namespace smscope::test
