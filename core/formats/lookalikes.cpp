#include "core/formats/lookalikes.h"

#include "core/formats/compiler_output.h"
#include "core/formats/input/json_reader.h"
#include "core/formats/input/limits.h"

namespace smscope {

bool is_nsys_report(InputFile& file) {
    return file.has_signature("NVIDIA Tegra Profiler Report");
}

Imported refuse_nsys_report(InputFile& file, const OpenOptions& /*options*/) {
    fail(ErrorKind::bad_input, Remedy{Remedy::Action::export_nsys_report, file.origin()},
         "{} is an Nsight Systems report.", file.origin());
}

bool is_zip(InputFile& file) {
    return file.has_signature("PK\x03\x04");
}

Imported refuse_zip(InputFile& file, const OpenOptions& /*options*/) {
    fail(ErrorKind::bad_input, "{} is a zip file or a workbook. Unpack it, or save the sheet as CSV.",
         file.origin());
}

bool is_json(InputFile& file) {
    return file.json() != nullptr;
}

Imported refuse_other_json(InputFile& file, const OpenOptions& /*options*/) {
    if (file.json()->has_top_member("launches")) {
        fail(ErrorKind::bad_input, Remedy{Remedy::Action::run_as_scenario, file.origin()},
             "{} is a scenario or a report, not a trace.", file.origin());
    }
    fail(ErrorKind::bad_input,
         "{} is JSON of no kind that smscope reads. It has no \"traceEvents\" (PyTorch, Chrome), \"times\" "
         "(cuda_scheduling_examiner) or \"dispatches\" (rocprofv3's occupancy.json).",
         file.origin());
}

bool is_build_log(InputFile& file) {
    return looks_like_compiler_output(std::string_view(file.text()).substr(0, sniffed_bytes));
}

Imported refuse_build_log(InputFile& file, const OpenOptions& /*options*/) {
    fail(ErrorKind::bad_input, Remedy{Remedy::Action::read_as_build_log, file.origin()},
         "{} is compiler output, which has no times.", file.origin());
}

} // namespace smscope
