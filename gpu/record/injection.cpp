#include "gpu/record/injection.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "gpu/record/agent_files.h"
#include "gpu/record/spool/launch_filter.h"
#include "gpu/system/shared_library.h"

#include <cstdlib>
#include <cstring>

namespace smscope {
namespace {

constexpr const char* cuda_injection_variable = "CUDA_INJECTION64_PATH";

spool::Text fixed_text(std::string_view text, std::string_view what) {
    spool::Text fixed{};
    if (text.size() >= fixed.size()) {
        fail(ErrorKind::usage, "{} is longer than {} characters.", what, fixed.size() - 1);
    }
    text.copy(fixed.data(), text.size());
    return fixed;
}

/// The value that the program would see.
std::optional<std::string> variable_for_program(const RecordOptions& options, const std::string& name) {
    const char* inherited = std::getenv(name.c_str());
    std::optional<std::string> value =
        inherited != nullptr ? std::optional<std::string>(inherited) : std::nullopt;
    for (const std::string& setting : options.environment) {
        if (setting.starts_with(name + "=")) {
            value = setting.substr(name.size() + 1);
        }
    }
    return value;
}

std::string only_gpu(const RecordOptions& options) {
    const auto visible = variable_for_program(options, "CUDA_VISIBLE_DEVICES");
    if (!visible) {
        return std::to_string(*options.gpu);
    }
    const auto gpus = split(*visible, ',');
    if (visible->empty() || *options.gpu >= std::ssize(gpus)) {
        fail(ErrorKind::no_gpu, "There is no GPU {}: CUDA_VISIBLE_DEVICES is '{}'.", *options.gpu, *visible);
    }
    return std::string(gpus[*options.gpu]);
}

void choose_nvidia_library(Injection& injection) {
    spool::Mode& mode = injection.settings.mode;
    std::string library;
    if (mode != spool::Mode::kernels) {
        const std::string sanitizer = sanitizer_library();
        const char* lack =
            SMSCOPE_HAVE_SANITIZER
                ? "Recording blocks needs NVIDIA's Sanitizer API (libsanitizer-public.so), from the CUDA "
                  "Toolkit "
                  "or `pip install nvidia-cuda-sanitizer-api`."
                : "Recording blocks needs an agent built with NVIDIA's Sanitizer API; ./run fetches it.";
        if (sanitizer.empty() && mode != spool::Mode::automatic) {
            fail(ErrorKind::no_gpu, Remedy{Remedy::Action::record_kernel_times}, "{}", lack);
        }
        if (sanitizer.empty()) {
            injection.warnings.push_back({NoteCode::only_kernel_times, {lack}});
            mode = spool::Mode::kernels;
        }
        library = sanitizer;
    }
    if (mode == spool::Mode::kernels) {
        library = cupti_library();
        if (library.empty()) {
            library = "libcupti.so";
            injection.warnings.push_back({NoteCode::recorder_lacks_cupti});
        }
    }
    injection.settings.library = fixed_text(library, "The path of NVIDIA's library");
}

} // namespace

Injection plan_injection(const RecordOptions& options) {
    static_assert(static_cast<int>(RecordDetail::kernels) == static_cast<int>(spool::Mode::kernels));
    Injection injection{.settings = {.mode = static_cast<spool::Mode>(options.detail),
                                     .wait_for_profiler_start = options.profiler_range,
                                     .skip = options.skip,
                                     .count = options.count.value_or(INT64_MAX),
                                     .buffer_bytes = options.buffer_bytes,
                                     .max_blocks = options.max_blocks,
                                     .kernel_pattern = fixed_text(options.kernel, "--kernel")},
                        .environment = options.environment};
    if (const spool::LaunchFilter filter(injection.settings); !filter.problem().empty()) {
        fail(ErrorKind::usage, "--kernel '{}' is no regular expression: {}.", options.kernel,
             filter.problem());
    }
    if (const auto other = variable_for_program(options, cuda_injection_variable); other && !other->empty()) {
        fail(ErrorKind::no_gpu,
             "Another profiler holds the GPU's work: {} is '{}'. Record outside that profiler.",
             cuda_injection_variable, *other);
    }
    if (options.gpu) {
        injection.environment.push_back("CUDA_VISIBLE_DEVICES=" + only_gpu(options));
    }

    injection.library = injected_library();
    if (!SharedLibrary({"libcuda.so.1"}).loaded()) {
        // The program is still run: its own environment may lead it to a driver.
        injection.warnings.push_back({NoteCode::recorder_lacks_driver});
        try {
            choose_nvidia_library(injection);
        } catch (const Error&) {
            injection.library.clear();
        }
        injection.warnings.resize(1);
    } else if (injection.library.empty()) {
        fail(ErrorKind::no_gpu, "This agent has no lib/smscope/libsmscope-inject.so: it was built without "
                                "CUDA, or copied without it.");
    } else {
        choose_nvidia_library(injection);
    }
    if (!injection.library.empty()) {
        for (const char* variable : {cuda_injection_variable, "NVTX_INJECTION64_PATH"}) {
            injection.environment.push_back(fmt::format("{}={}", variable, injection.library.string()));
        }
    }
    return injection;
}

SpoolFolder::SpoolFolder(const spool::Settings& settings) {
    const char* temporary = std::getenv("TMPDIR");
    const auto parent =
        std::filesystem::absolute(temporary != nullptr && *temporary != '\0' ? temporary : "/tmp");
    std::string name = parent / "smscope-record-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        fail(ErrorKind::io, "Cannot make a folder for the recording in {}: {}. Set TMPDIR to another place.",
             parent.string(), std::strerror(errno));
    }
    path_ = name;
    write_file(path_ / spool::settings_file, {reinterpret_cast<const char*>(&settings), sizeof settings});
}

SpoolFolder::~SpoolFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

} // namespace smscope
