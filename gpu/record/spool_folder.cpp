#include "gpu/record/spool_folder.h"

#include "core/base/error.h"
#include "gpu/record/spool/launch_filter.h"

namespace smscope {

spool::FixedText fixed_text(std::string_view text, std::string_view what) {
    spool::FixedText fixed{};
    if (text.size() >= fixed.size()) {
        fail(ErrorKind::usage, "{} is longer than {} characters.", what, fixed.size() - 1);
    }
    text.copy(fixed.data(), text.size());
    return fixed;
}

spool::Settings settings_for(const RecordOptions& options) {
    const spool::Settings settings{.copies = options.copies,
                                   .host_calls = options.host_calls,
                                   .wait_for_profiler_start = options.profiler_range,
                                   .skip = options.skip,
                                   .count = options.count.value_or(INT64_MAX),
                                   .buffer_bytes = options.buffer_bytes,
                                   .max_blocks = options.max_blocks,
                                   .kernel_pattern = fixed_text(options.kernel, "--kernel")};
    if (const spool::LaunchFilter filter(settings); !filter.problem().empty()) {
        fail(ErrorKind::usage, "--kernel '{}' is no regular expression: {}.", options.kernel,
             filter.problem());
    }
    return settings;
}

SpoolFolder::SpoolFolder(const Injection& injection) : environment_(injection.environment) {
    // The program may run in another folder than we do.
    const std::filesystem::path path = std::filesystem::absolute(folder_.path());
    write_file(path / spool::settings_file,
               {reinterpret_cast<const char*>(&injection.settings), sizeof(spool::Settings)});
    write_file(path / spool::vendor_settings_file, injection.vendor_settings);
    environment_.push_back(fmt::format("{}={}", spool::folder_variable, path.string()));
}

} // namespace smscope
