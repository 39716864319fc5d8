#pragma once

#include "gpu/record/spool/format.h"

#include <regex.h>

#include <string>
#include <utility>

namespace smscope::spool {

/// Decides which of a process's launches are recorded. Not thread-safe.
class LaunchFilter {
public:
    explicit LaunchFilter(const Settings& settings);
    ~LaunchFilter();
    LaunchFilter(const LaunchFilter&) = delete;
    LaunchFilter& operator=(const LaunchFilter&) = delete;

    /// Why the pattern is no regular expression; empty if it is one.
    [[nodiscard]] const std::string& problem() const { return problem_; }
    [[nodiscard]] bool matches(const char* symbol) const;

    void set_profiling(bool on) { profiling_ = on; }
    /// Whether a launch could be taken now.
    [[nodiscard]] bool is_open() const { return (profiling_ || !needs_profiling_) && left_ > 0; }
    /// Whether it has taken all the launches that it ever will.
    [[nodiscard]] bool is_spent() const { return left_ == 0; }
    /// Counts one launch whose name matches, and says whether to record it.
    bool take() { return take_run(1) == std::pair<std::int64_t, std::int64_t>(0, 1); }
    /// Counts so many in a row. Returns where those to record begin and end among them.
    std::pair<std::int64_t, std::int64_t> take_run(std::int64_t launches);

private:
    regex_t pattern_{};
    bool has_pattern_ = false;
    std::string problem_;
    bool needs_profiling_;
    bool profiling_ = false;
    std::int64_t to_skip_;
    std::int64_t left_;
};

} // namespace smscope::spool
