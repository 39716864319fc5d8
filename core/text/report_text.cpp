#include "core/analysis/estimated_stats.h"
#include "core/analysis/report.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/text/text_table.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace smscope {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

std::string sentence_case(std::string_view words) {
    std::string text(words);
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
    return text;
}

class ReportWriter {
public:
    explicit ReportWriter(const Report& report)
        : report_(report), trace_(report.trace), words_(words_of(trace_)), program_(is_program(trace_)) {}

    std::string write() {
        write_heading();
        if (program_) {
            write_split();
            write_ranking();
        }
        if (report_.launches.size() <= few_launches && (!program_ || report_.options.all_launches)) {
            std::ranges::for_each(report_.launches,
                                  [&](size_t index) { write_launch(trace_.launches[index]); });
        } else if (report_.options.all_launches || report_.launches.size() <= few_launches) {
            write_launch_table();
        }
        write_findings();
        write_notes();
        return std::move(text_);
    }

private:
    static constexpr size_t few_launches = 12;

    template <typename Number>
    [[nodiscard]] std::string time(Number ticks) const {
        return format_ticks(static_cast<double>(ticks), trace_.unit);
    }

    [[nodiscard]] std::string device_name(size_t index) const {
        const Device& device = trace_.devices[index];
        return (trace_.devices.size() > 1 ? fmt::format("GPU {}: ", device.gpu_index.value_or(index)) : "") +
               printable(device.name) +
               (device.sm_count > 0 ? ", " + format_count(device.sm_count, words_.sm) : "");
    }

    void write_heading() {
        text_ += trace_.title.empty() ? "" : printable(trace_.title) + "\n";
        text_ +=
            fmt::format("{}: {} over {}", sentence_case(to_string(source_of(trace_))),
                        format_count(std::ssize(trace_.launches), "launch"), time(time_of(trace_).length()));
        text_ += trace_.devices.size() == 1 ? fmt::format(" on {}\n", device_name(0)) : "\n";
        if (!report_.options.filter.empty()) {
            text_ +=
                fmt::format("The filter keeps {}.\n", format_count(std::ssize(report_.launches), "launch"));
        }
    }

    void write_split() {
        for (const TimeSplit& split : report_.splits) {
            text_ += fmt::format(
                "\nWhere the time went{}\n",
                trace_.devices.size() > 1 ? " on " + device_name(static_cast<size_t>(split.device)) : "");
            TextRows rows;
            const auto add = [&](std::string label, double ticks, std::string meaning) {
                rows.push_back({std::move(label), time(ticks),
                                format_percent(ticks / std::max(1.0, static_cast<double>(split.elapsed))),
                                std::move(meaning)});
            };
            const char* caveat = split.estimated ? " (estimated)" : "";
            add("Idle GPU", split.idle_gpu, "no kernel ran");
            if (split.busy_sms > 0 || split.unknown == 0) {
                add(fmt::format("Empty {}s", words_.sm), split.empty_sms,
                    fmt::format("a kernel ran, but these held no {}{}", words_.block, caveat));
                add(fmt::format("Busy {}s", words_.sm), split.busy_sms,
                    fmt::format("held a {}{}", words_.block, caveat));
            }
            if (split.unknown > 0) {
                add("Unknown", split.unknown,
                    fmt::format("a kernel ran, but its {}s are unknown", words_.block));
            }
            text_ += text_table(rows, "lrrl");
        }
    }

    void write_ranking() {
        const auto& groups = report_.ranking;
        const bool any_ranked = std::ranges::any_of(
            groups, [](const KernelGroup& group) { return group.unranked < group.launches; });
        text_ += any_ranked ? fmt::format("\nMost {} time wasted, in time of the whole GPU\n", words_.sm)
                            : "\nMost time\n";
        TextRows rows{{"Wasted", "Small grid", "Tail", "Time", "Launches",
                       sentence_case(to_string(report_.options.grouping))}};
        for (size_t i = 0; i < std::min(groups.size(), report_.options.top); ++i) {
            const KernelGroup& group = groups[i];
            const auto waste = [&](double ticks) {
                return group.unranked == group.launches                  ? "?"
                       : 2000 * ticks <= static_cast<double>(group.time) ? "-"
                                                                         : time(ticks);
            };
            rows.push_back({waste(group.wasted()), waste(group.small_grid), waste(group.tail),
                            time(group.time), format_count(group.launches),
                            group.name.empty() ? "(none)" : group.name});
        }
        text_ += text_table(rows, "rrrrrl");
        write_rest(groups.size());
    }

    void write_rest(size_t count) {
        if (count > report_.options.top) {
            text_ += fmt::format("  and {} more; --top N shows them\n", count - report_.options.top);
        }
    }

    [[nodiscard]] std::string shape_text(const BlockShape& shape) const {
        return fmt::format("{} {}s, {}{} of {}", to_string(shape.threads), words_.thread,
                           shape.regs > 0 ? fmt::format("{} {}, ", shape.regs, words_.registers) : "",
                           format_bytes(shape.smem_bytes), words_.smem);
    }

    void add_residency_rows(TextRows& rows, const LaunchTrace& launch, const LaunchStats& stats) const {
        const Architecture& arch = trace_.devices[static_cast<size_t>(launch.device)].arch;
        std::vector<std::string> residency;
        if (stats.peak_blocks_per_sm) {
            const bool over = stats.theory && !records_are_warps(trace_) &&
                              stats.peak_blocks_per_sm > stats.theory->blocks_per_sm;
            residency.push_back(
                fmt::format("{} at the peak{}", *stats.peak_blocks_per_sm,
                            over ? fmt::format(" ({}s that leave early can make room)", words_.warp) : ""));
        }
        if (stats.theory) {
            std::vector<std::string> limiters;
            for (const Resource resource : stats.theory->limiters()) {
                limiters.push_back(label_of(resource, arch));
            }
            residency.push_back(fmt::format("{} in theory, limited by {}", stats.theory->blocks_per_sm,
                                            join(limiters, " and ")));
        }
        rows.push_back(
            {fmt::format("{}s per {}", sentence_case(words_.block), words_.sm), join(residency, "; ")});
        std::vector<std::string> occupancy;
        for (const auto& [share, meaning] :
             {std::pair(stats.achieved_occupancy, " over elapsed time"),
              std::pair(stats.active_occupancy, " while active"),
              std::pair(stats.theory ? std::optional(stats.theory->fraction()) : std::nullopt,
                        " in theory")}) {
            if (share) {
                occupancy.push_back(format_percent(*share) + meaning);
            }
        }
        rows.push_back({"Occupancy", join(occupancy, ", ")});
    }

    void write_launch(const LaunchTrace& launch) {
        const LaunchStats stats = estimated_stats(trace_, launch);
        const Measurements& measured = *launch.measurements;
        text_ += fmt::format("\n{} ({})\n", printable(launch.name), to_string(launch.source));
        TextRows rows{{"Time", fmt::format("{}, from {} to {}", time(launch.time.length()),
                                           time(launch.time.start), time(launch.time.end))}};
        if (stats.blocks) {
            rows.push_back(
                {sentence_case(words_.block) + "s",
                 format_count(*stats.blocks) +
                     (stats.sms_used ? " on " + format_count(*stats.sms_used, words_.sm) : "") +
                     (stats.waves ? fmt::format(", {:.4g} waves", *stats.waves) : "") +
                     (launch.cluster.count() > 1 ? ", in clusters of " + to_string(launch.cluster) : "")});
        }
        rows.push_back({"Each", launch.shape ? shape_text(*launch.shape) : ""});
        add_residency_rows(rows, launch, stats);
        rows.push_back({"Spills and stack",
                        measured.local_bytes > 0 ? format_bytes(*measured.local_bytes) + " per thread" : ""});
        rows.push_back({"CUPTI's time", measured.cupti_ns ? time(*measured.cupti_ns) : ""});
        rows.push_back({"Unprobed time", measured.unprobed_ns ? time(*measured.unprobed_ns) : ""});
        rows.push_back({"Result", measured.result == ResultCheck::right   ? "right"
                                  : measured.result == ResultCheck::wrong ? "WRONG"
                                                                          : ""});
        std::erase_if(rows, [](const auto& row) { return row.back().empty(); });
        text_ += text_table(rows, "ll");
    }

    void write_launch_table() {
        TextRows rows{{"#", "Start", "Time", sentence_case(words_.block) + "s", fmt::format("{}s", words_.sm),
                       "Waves", "Occupancy", "Source", "Name"}};
        for (const size_t index : report_.launches) {
            const LaunchTrace& launch = trace_.launches[index];
            const LaunchStats stats = estimated_stats(trace_, launch);
            rows.push_back({std::to_string(index), time(launch.time.start), time(launch.time.length()),
                            stats.blocks ? format_count(*stats.blocks) : "?",
                            stats.sms_used ? format_count(*stats.sms_used) : "?",
                            stats.waves ? fmt::format("{:.2f}", *stats.waves) : "?",
                            stats.achieved_occupancy ? format_percent(*stats.achieved_occupancy) : "?",
                            fmt::format("{}{}", to_string(launch.source),
                                        launch.measurements->distorted ? ", distorted" : ""),
                            launch.name});
        }
        text_ += "\nLaunches, with occupancy over elapsed time\n" + text_table(rows, "rrrrrrrll");
    }

    [[nodiscard]] std::string change_text(const Finding& finding) const {
        std::vector<std::string> knobs;
        for (const KnobChange& change : finding.change) {
            knobs.push_back(fmt::format(
                "{}{}={}", trace_.launches.size() > 1 ? trace_.launches[change.launch].name.str() + "." : "",
                change.key, change.value));
        }
        const Ticks gain = finding.change_gain.value_or(0);
        const std::string outcome =
            !finding.change_gain ? "Only a run can tell the gain."
            : std::abs(gain) <= time_of(trace_).length() / 200
                ? "Predicted: the whole takes as long as before."
                : fmt::format("Predicted: {} {}.", time(std::abs(gain)), gain > 0 ? "sooner" : "later");
        return fmt::format("{} ({}). {} {}", finding.change_label, join(knobs, " "), outcome,
                           finding.change_note);
    }

    void write_findings() {
        const auto& findings = report_.findings;
        text_ += findings.empty() ? "\nNo findings.\n" : "\nFindings\n";
        for (size_t i = 0; i < std::min(findings.size(), report_.options.top); ++i) {
            const Finding& finding = findings[i];
            text_ += fmt::format(
                "{:>3}. {} [{}{}]\n", i + 1, printable(finding.title), to_string(finding.kind),
                finding.launch && trace_.launches.size() > 1 ? fmt::format(", launch {}", *finding.launch)
                                                             : "");
            text_ += wrapped_text(finding.text, 5);
            text_ += finding.change.empty() ? "" : wrapped_text(change_text(finding), 5);
        }
        write_rest(findings.size());
    }

    void write_notes() {
        std::vector<std::string> notes = worded(trace_.notes, Voice::command_line);
        std::set<std::string> seen;
        for (const size_t index : report_.launches) {
            for (const std::string& note : worded(trace_.launches[index].notes, Voice::command_line)) {
                if (seen.insert(note).second) {
                    notes.push_back(fmt::format("{}: {}", trace_.launches[index].name, note));
                }
            }
        }
        text_ += notes.empty() ? "" : "\nNotes\n";
        for (const std::string& note : notes) {
            text_ += wrapped_text(note, 4).replace(2, 1, "-");
        }
    }

    const Report& report_;
    const Trace& trace_;
    Words words_;
    bool program_;
    std::string text_;
};

} // namespace

std::string report_text(const Report& report) {
    return ReportWriter(report).write();
}

std::string comparison_text(const Comparison& comparison, bool all, size_t top) {
    TextRows rows{{"", "A", "B", "Change"}};
    std::vector<std::pair<size_t, std::string_view>> headings;
    std::string_view section;
    size_t kernels = 0;
    for (const ComparisonRow& row : comparison.rows) {
        if (!row.changed && !all && &row != &comparison.rows.front()) {
            continue;
        }
        if (std::exchange(section, row.section) != row.section && ++kernels <= top) {
            headings.emplace_back(rows.size(), row.section);
        }
        if (kernels <= top) {
            rows.push_back({row.label, row.a.empty() ? "-" : row.a, row.b.empty() ? "-" : row.b, row.change});
        }
    }
    // One table, so that columns line up across kernels, whose long names stand between its lines.
    const std::string table = text_table(rows, "lrrl");
    std::string text = comparison.headline + "\n\n";
    auto heading = headings.begin();
    const std::vector<std::string_view> lines = split(table, '\n');
    for (size_t line = 0; line < rows.size(); ++line) {
        if (heading != headings.end() && heading->first == line) {
            text += printable((heading++)->second) + "\n";
        }
        text += fmt::format("{}\n", lines[line]);
    }
    if (kernels > top) {
        text += fmt::format("and {} more; --top N shows them\n", kernels - top);
    }
    for (const std::string& note : worded(comparison.notes, Voice::command_line)) {
        text += "\n" + wrapped_text(note, 0);
    }
    return text;
}

} // namespace smscope
