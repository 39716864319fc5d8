#include "gpu/probe/instrument.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "gpu/probe/ptx.h"
#include "gpu/probe/source_text.h"

#include <algorithm>
#include <set>

namespace smscope {
namespace {

constexpr std::string_view probe_registers =
    ".reg .pred %smscope_p; .reg .b32 %smscope_r<4>; .reg .b64 %smscope_d<4>;\n";

constexpr std::string_view set_unless_first_thread = R"(
mov.u32 %smscope_r0, %tid.x;
mov.u32 %smscope_r1, %tid.y;
mov.u32 %smscope_r2, %tid.z;
or.b32 %smscope_r0, %smscope_r0, %smscope_r1;
or.b32 %smscope_r0, %smscope_r0, %smscope_r2;
setp.ne.u32 %smscope_p, %smscope_r0, 0;
)";

// Worked out again at each exit, so that the probe holds no register while the kernel runs.
constexpr std::string_view advance_to_own_record = R"(
mov.u32 %smscope_r0, %ctaid.z;
mov.u32 %smscope_r1, %nctaid.y;
mov.u32 %smscope_r2, %ctaid.y;
mad.lo.u32 %smscope_r0, %smscope_r0, %smscope_r1, %smscope_r2;
mov.u32 %smscope_r1, %nctaid.x;
mov.u32 %smscope_r2, %ctaid.x;
mad.lo.u32 %smscope_r0, %smscope_r0, %smscope_r1, %smscope_r2;
mad.wide.u32 %smscope_d0, %smscope_r0, 32, %smscope_d0;
)";

constexpr std::string_view load_from_parameter = "ld.param.u64 %smscope_d0, [smscope_records];";

std::string entry_probe() {
    if (const char* v = std::getenv("PV")) {
        return read_file(std::string(v) + ".entry");
    } // TEMP
    return fmt::format(R"(
{{ {}{}
@%smscope_p bra $smscope_started;
mov.u64 %smscope_d1, %clock64;
mov.u64 %smscope_d2, %globaltimer;
mov.u32 %smscope_r0, %smid;
cvt.u64.u32 %smscope_d3, %smscope_r0;
shl.b64 %smscope_d2, %smscope_d2, 12;
or.b64 %smscope_d2, %smscope_d2, %smscope_d3;
{}{}
st.global.v2.u64 [%smscope_d0], {{%smscope_d1, %smscope_d2}};
$smscope_started:
}}
)",
                       probe_registers, set_unless_first_thread, load_from_parameter, advance_to_own_record);
}

/// One lane of those that leave together raises the block's end. Only the first thread reads the shared
/// timer, which costs too much for every warp.
std::string exit_probe(size_t site, std::string_view load_records) {
    const char* variant = std::getenv("PV"); // TEMP
    if (variant) {
        return fmt::format("$smscope_exit{}:\n", site) + read_file(std::string(variant) + ".exit");
    }
    const std::string_view v = variant != nullptr ? variant : "";
    return fmt::format(R"($smscope_exit{}:
{{ {}
activemask.b32 %smscope_r0;
mov.u32 %smscope_r1, %lanemask_lt;
and.b32 %smscope_r0, %smscope_r0, %smscope_r1;
setp.ne.u32 %smscope_p, %smscope_r0, 0;
@%smscope_p exit;
{}{}
mov.u64 %smscope_d1, %clock64;
red.global.max.u64 [%smscope_d0+16], %smscope_d1;
{}
{}
@%smscope_p exit;
mov.u32 %smscope_r0, %clock;
mov.u32 %smscope_r1, %globaltimer_lo;
st.global.v2.u32 [%smscope_d0+24], {{%smscope_r0, %smscope_r1}};
exit;
}}
)",
                       site, probe_registers, load_records, advance_to_own_record,
                       v == "nopair" ? "exit;" : "", set_unless_first_thread);
}

struct PtxEdit {
    size_t begin = 0;
    size_t end = 0;
    std::string text;
};

/// Sends each way out of the function to a copy of the probe of its own. With one shared copy, threads
/// that return early would wait there for the rest of their warp, which may be waiting for them at a
/// barrier.
bool probe_exits(const PtxFunction& function, std::string_view load_records, std::vector<PtxEdit>& edits) {
    const auto ends_thread = [&](const PtxStatement& statement) {
        return statement.is("exit") || (function.is_kernel && statement.is("ret"));
    };
    std::set<std::string> exit_labels;
    bool exit_follows = function.is_kernel;
    for (size_t i = function.statements.size(); i-- > 0;) {
        const PtxStatement& statement = function.statements[i];
        if (statement.label.empty()) {
            exit_follows = ends_thread(statement) && statement.guard.empty();
        } else if (exit_follows &&
                   std::ranges::count(function.statements, statement.label, &PtxStatement::label) == 1) {
            exit_labels.insert(statement.label);
        }
    }
    // Site 0 takes a kernel that runs off its end.
    std::string probes = function.is_kernel ? exit_probe(0, load_records) : "ret;\n";
    size_t sites = 0;
    for (const PtxStatement& statement : function.statements) {
        if (ends_thread(statement) || (statement.is("bra") && exit_labels.contains(statement.operands))) {
            edits.push_back({statement.begin, statement.end,
                             fmt::format("{} bra $smscope_exit{};", statement.guard, ++sites)});
            probes += exit_probe(sites, load_records);
        }
    }
    if (function.is_kernel || sites > 0) {
        edits.push_back({function.body_end, function.body_end, "\n" + probes});
    }
    return sites > 0;
}

void add_probe(const std::vector<PtxFunction>& functions, const PtxFunction& kernel,
               std::vector<PtxEdit>& edits) {
    const std::string parameter =
        fmt::format("{}.param .u64 smscope_records", kernel.parameters.empty() ? "" : ", ");
    edits.push_back({kernel.parameters_end, kernel.parameters_end,
                     kernel.has_parameter_list ? parameter : "(" + parameter + ")"});
    edits.push_back({kernel.body_begin + 1, kernel.body_begin + 1, entry_probe()});
    probe_exits(kernel, load_from_parameter, edits);

    bool needs_global = false;
    for (const PtxFunction& function : functions) {
        if (!function.is_kernel) {
            needs_global |=
                probe_exits(function, fmt::format("ld.global.u64 %smscope_d0, [{}];", records_global), edits);
        }
    }
    if (needs_global) {
        const size_t first = functions.front().begin;
        edits.insert(edits.begin(),
                     {first, first, fmt::format(".visible .global .align 8 .u64 {};\n", records_global)});
    }
}

void cap_registers(const PtxFunction& kernel, int max_registers, std::vector<PtxEdit>& edits) {
    std::string tuning = kernel.tuning;
    if (const size_t own = find_name(tuning, ".maxnreg"); own != std::string::npos) {
        blank_out(tuning, own, tuning.find('.', own + 1));
    }
    edits.push_back({kernel.body_begin - tuning.size(), kernel.body_begin,
                     fmt::format("{} .maxnreg {} ", tuning, max_registers)});
}

/// Other kernels only make the compile slower, unless this one launches them or debug data names them.
void drop_other_kernels(std::string_view ptx, const std::vector<PtxFunction>& functions,
                        const PtxFunction& kernel, std::vector<PtxEdit>& edits) {
    const std::string code = without_comments(ptx);
    if (find_name(code, ".section") != std::string::npos) {
        return;
    }
    for (const PtxFunction& other : functions) {
        if (other.is_kernel && &other != &kernel &&
            find_name(code, other.name, find_name(code, other.name) + 1) == std::string::npos) {
            edits.push_back({other.begin, other.body_end + 1, ""});
        }
    }
}

/// `activemask` came with PTX 6.2.
void require_probe_version(std::string_view ptx, std::vector<PtxEdit>& edits) {
    const std::string code = without_comments(ptx);
    const size_t number = find_name(code, ".version") + std::string_view(".version").size();
    char* end = nullptr;
    const long major = std::strtol(&code[number], &end, 10);
    if (major < 6 || (major == 6 && end[0] == '.' && end[1] < '2')) {
        edits.push_back({number, std::min(code.find('\n', number), code.size()), " 6.2"});
    }
}

} // namespace

std::string build_kernel_ptx(std::string_view ptx, const KernelBuild& build) {
    const std::vector<PtxFunction> functions = parse_ptx(ptx);
    const auto kernel = std::ranges::find(functions, build.entry, &PtxFunction::name);
    if (kernel == functions.end() || !kernel->is_kernel) {
        fail(ErrorKind::bad_input, "The PTX has no kernel '{}'.", build.entry);
    }
    std::vector<PtxEdit> edits;
    drop_other_kernels(ptx, functions, *kernel, edits);
    if (build.probed) {
        require_probe_version(ptx, edits);
        add_probe(functions, *kernel, edits);
    }
    if (build.max_registers > 0) {
        cap_registers(*kernel, build.max_registers, edits);
    }
    std::ranges::stable_sort(edits, {}, &PtxEdit::begin);
    std::string result;
    size_t copied = 0;
    for (const PtxEdit& edit : edits) {
        result.append(ptx.substr(copied, edit.begin - copied)).append(edit.text);
        copied = edit.end;
    }
    return result.append(ptx.substr(copied));
}

} // namespace smscope
