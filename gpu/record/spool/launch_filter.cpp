#include "gpu/record/spool/launch_filter.h"

#include "core/trace/kernel_name.h"

#include <algorithm>

namespace smscope::spool {

LaunchFilter::LaunchFilter(const Settings& settings)
    : needs_profiling_(settings.wait_for_profiler_start), to_skip_(settings.skip), left_(settings.count) {
    if (settings.kernel_pattern[0] == '\0') {
        return;
    }
    const int status = regcomp(&pattern_, settings.kernel_pattern.data(), REG_EXTENDED | REG_NOSUB);
    has_pattern_ = status == 0;
    if (!has_pattern_) {
        FixedText message{};
        regerror(status, &pattern_, message.data(), message.size());
        problem_ = message.data();
    }
}

LaunchFilter::~LaunchFilter() {
    if (has_pattern_) {
        regfree(&pattern_);
    }
}

bool LaunchFilter::matches(const char* symbol) const {
    return !has_pattern_ || regexec(&pattern_, demangled_name(symbol).c_str(), 0, nullptr, 0) == 0;
}

std::pair<std::int64_t, std::int64_t> LaunchFilter::take_run(std::int64_t launches) {
    if (!is_open()) {
        return {0, 0};
    }
    const std::int64_t skipped = std::min(to_skip_, launches);
    const std::int64_t taken = std::min(left_, launches - skipped);
    to_skip_ -= skipped;
    left_ -= taken;
    return {skipped, skipped + taken};
}

} // namespace smscope::spool
