#include "gpu/record/spool/launch_filter.h"

#include "core/trace/kernel_name.h"

namespace smscope::spool {

LaunchFilter::LaunchFilter(const Settings& settings)
    : needs_profiling_(settings.wait_for_profiler_start), to_skip_(settings.skip), left_(settings.count) {
    if (settings.kernel_pattern[0] == '\0') {
        return;
    }
    const int status = regcomp(&pattern_, settings.kernel_pattern.data(), REG_EXTENDED | REG_NOSUB);
    has_pattern_ = status == 0;
    if (!has_pattern_) {
        Text message{};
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

bool LaunchFilter::take() {
    if (!is_open()) {
        return false;
    }
    if (to_skip_ > 0) {
        --to_skip_;
        return false;
    }
    --left_;
    return true;
}

} // namespace smscope::spool
