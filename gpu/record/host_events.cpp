#include "gpu/record/host_events.h"

#include "core/trace/nvtx_text.h"
#include "gpu/record/spool/launch_filter.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace smscope {
namespace {

std::int64_t issue_time(const ProcessLog& log, const spool::Launch& launch) {
    const spool::Call* call = log.call_of(launch);
    return call != nullptr ? call->host_ns : launch.start_ns;
}

/// Follows which ranges are open, as time goes on.
class OpenRanges {
public:
    explicit OpenRanges(const ProcessLog& log) {
        for (const LoggedRange& range : log.ranges) {
            waiting_.push_back({&range, NvtxText(range.name)});
        }
        std::ranges::stable_sort(waiting_, {}, [](const Range& range) { return range.logged->host_ns; });
    }

    /// Calls must come in order of time.
    Tags tags_at(const spool::Call& call) {
        for (; next_ < waiting_.size() && waiting_[next_].logged->host_ns <= call.host_ns; ++next_) {
            open_.push_back(&waiting_[next_]);
        }
        std::erase_if(open_, [&](const Range* range) {
            return range->logged->end_ns.value_or(INT64_MAX) < call.host_ns;
        });

        Tags tags;
        std::vector<std::string_view> names;
        const std::int64_t naming_thread = thread_that_names(call.thread);
        for (const Range* range : open_) {
            if (range->text.is_operator && range->logged->thread == call.thread) {
                tags.op = texts_.shared(range->text.name);
                tags.input_shapes = texts_.shared(range->text.sizes);
            } else if (!range->text.is_operator && range->logged->thread == naming_thread) {
                names.push_back(range->text.name);
            }
        }
        if (!names.empty()) {
            tags.range = texts_.shared(names.back());
            tags.outer_ranges =
                texts_.shared(fmt::format("{}", fmt::join(names.begin(), names.end() - 1, " > ")));
        }
        return tags;
    }

private:
    struct Range {
        const LoggedRange* logged = nullptr;
        NvtxText text;
    };

    /// `caller` if it has a range open, and otherwise the thread that opened the latest.
    [[nodiscard]] std::int64_t thread_that_names(std::int64_t caller) const {
        std::int64_t thread = caller;
        for (const Range* range : open_) {
            if (!range->text.is_operator) {
                thread = range->logged->thread;
                if (thread == caller) {
                    break;
                }
            }
        }
        return thread;
    }

    std::vector<Range> waiting_;
    size_t next_ = 0;
    std::vector<const Range*> open_; ///< By start.
    TextPool texts_;
};

} // namespace

void filter_launches(ProcessLog& log, const spool::Settings& settings) {
    std::ranges::stable_sort(log.launches, {}, [&](const spool::Launch& launch) {
        return std::pair(issue_time(log, launch), launch.start_ns);
    });
    std::ranges::stable_sort(log.profiling, {}, &spool::Profiling::host_ns);
    spool::LaunchFilter filter(settings);
    std::unordered_map<spool::TextId, bool> matches;
    for (const auto& [id, symbol] : log.texts) {
        matches[id] = filter.matches(symbol.c_str());
    }
    std::vector<spool::Launch> kept;
    auto change = log.profiling.begin();
    for (const spool::Launch& launch : log.launches) {
        for (; change != log.profiling.end() && change->host_ns <= issue_time(log, launch); ++change) {
            filter.set_profiling(change->on);
        }
        if (matches[launch.symbol] && filter.take()) {
            kept.push_back(launch);
        }
    }
    log.launches = std::move(kept);
}

void tag_with_ranges(const ProcessLog& log, std::span<LaunchTrace> launches) {
    if (log.ranges.empty()) {
        return;
    }
    std::vector<std::pair<const spool::Call*, LaunchTrace*>> issued;
    for (size_t at = 0; at < launches.size(); ++at) {
        if (const spool::Call* call = log.call_of(log.launches[at])) {
            issued.emplace_back(call, &launches[at]);
        }
    }
    std::ranges::stable_sort(issued, {}, [](const auto& one) { return one.first->host_ns; });

    OpenRanges open(log);
    const spool::Call* last_call = nullptr;
    Tags tags;
    for (const auto& [call, launch] : issued) {
        if (std::exchange(last_call, call) != call) {
            tags = open.tags_at(*call);
        }
        tags.full_name = launch->tags.full_name;
        launch->tags = tags;
    }
}

std::vector<Span> host_spans(const ProcessLog& log, std::int64_t end_ns) {
    std::vector<Span> spans;
    TextPool names;
    for (const LoggedRange& range : log.ranges) {
        // Operators are far too many to draw, and their launches are tagged with them.
        if (const NvtxText text(range.name); !text.is_operator) {
            spans.push_back({.kind = Span::Kind::range,
                             .name = names.shared(text.name),
                             .time = {range.host_ns, range.end_ns.value_or(std::max(end_ns, range.host_ns))},
                             .track = range.thread});
        }
    }
    for (const auto& wait : log.host_waits) {
        spans.push_back({.kind = Span::Kind::host_wait,
                         .name = names.shared(wait.name),
                         .time = {wait.start_ns, wait.end_ns},
                         .track = wait.thread});
    }
    return spans;
}

std::vector<TimeRange> pauses_in(const std::vector<ProcessLog>& logs) {
    std::vector<TimeRange> all;
    for (const ProcessLog& log : logs) {
        for (const spool::Pause& pause : log.pauses) {
            all.push_back({pause.start_ns, pause.end_ns});
        }
    }
    std::ranges::sort(all, {}, &TimeRange::start);
    std::vector<TimeRange> joined;
    for (const TimeRange pause : all) {
        if (!joined.empty() && pause.start <= joined.back().end) {
            joined.back().end = std::max(joined.back().end, pause.end);
        } else {
            joined.push_back(pause);
        }
    }
    return joined;
}

} // namespace smscope
