#include "core/text/report_text.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/run/way_to_run.h"
#include "core/text/finding_text.h"
#include "core/text/launch_text.h"
#include "core/text/text_table.h"

#include <algorithm>
#include <set>

namespace smscope {
namespace {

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
        write_launches();
        write_findings();
        write_notes();
        return std::move(text_);
    }

private:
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
            fmt::format("{}{}: {} over {}", sentence_case(to_string(source_of(trace_))),
                        is_what_if(trace_) ? " what-if" : "",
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
            const auto recorders = static_cast<double>(split.idle_by_recorder);
            add("Idle GPU", split.idle_gpu,
                recorders > 0 ? fmt::format("no kernel ran; {} may be the recorder's", time(recorders))
                              : "no kernel ran");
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
            const auto waste = [&](double ticks) -> std::string {
                if (group.unranked == group.launches) {
                    return "?";
                }
                const bool is_negligible = 2000 * ticks <= static_cast<double>(group.time);
                return is_negligible ? "-" : time(ticks);
            };
            rows.push_back({waste(group.wasted()), waste(group.small_grid), waste(group.tail),
                            time(group.time), format_count(group.launches),
                            group.name.empty() ? "(none)" : group.name});
        }
        text_ += text_table(rows, "rrrrrl");
        text_ += rows_left_out_text(groups.size(), report_.options.top, 2);
    }

    void write_launches() {
        constexpr size_t few_launches = 12;
        const bool are_few = report_.launches.size() <= few_launches;
        if (are_few && (!program_ || report_.options.all_launches)) {
            for (const LaunchIndex index : report_.launches) {
                text_ += "\n" + launch_text(trace_, trace_.launches[index]);
            }
        } else if (are_few || report_.options.all_launches) {
            text_ += "\n" + launch_table_text(trace_, report_.launches);
        }
    }

    [[nodiscard]] std::string outcome_text(const Offer& offer) const {
        if (!offer.predicted_gain) {
            return "Only a run can tell the gain.";
        }
        const Ticks gain = *offer.predicted_gain;
        if (std::abs(gain) <= time_of(trace_).length() / 200) {
            return "Predicted: the whole takes as long as before.";
        }
        return fmt::format("Predicted: {} {}.", time(std::abs(gain)), gain > 0 ? "sooner" : "later");
    }

    /// "k1.carveout=100 k0.carveout=100"
    [[nodiscard]] std::string knobs_text(const Offer& offer) const {
        std::vector<std::string> knobs;
        for (const KnobChange& change : offer.change) {
            const std::string launch =
                trace_.launches.size() > 1 ? trace_.launches[change.launch].name.str() + "." : "";
            knobs.push_back(fmt::format("{}{}={}", launch, change.key, change.value));
        }
        return join(knobs, " ");
    }

    void write_findings() {
        constexpr size_t indent = 5;
        const size_t count = report_.findings.size();
        text_ += count == 0 ? "\nNo findings.\n" : "\nFindings\n";
        for (size_t i = 0; i < std::min(count, report_.options.top); ++i) {
            const WordedFinding finding = worded(report_.findings[i], trace_, Voice::command_line);
            const std::string launch =
                trace_.launches.size() > 1 ? fmt::format(", launch {}", *finding.launch) : "";
            text_ += fmt::format("{:>3}. {} [{}{}]\n", i + 1, printable(finding.title),
                                 to_string(finding.kind), launch);
            text_ += wrapped_text(finding.text, indent);
            if (const std::optional<Offer>& offer = finding.offer) {
                text_ += wrapped_text(fmt::format("{} ({}). {} {}", finding.offer_label, knobs_text(*offer),
                                                  outcome_text(*offer), finding.offer_note),
                                      indent);
            }
        }
        text_ += rows_left_out_text(count, report_.options.top, 2);
    }

    /// A note that several launches share is said of the first.
    void write_notes() {
        std::vector<std::string> sentences = worded(trace_.notes, Voice::command_line);
        std::set<Note> said;
        for (const LaunchIndex index : report_.launches) {
            const LaunchTrace& launch = trace_.launches[index];
            for (const Note& note : launch.notes) {
                if (said.insert(note).second) {
                    sentences.push_back(
                        fmt::format("{}: {}", launch.name, worded(note, Voice::command_line)));
                }
            }
        }
        text_ += sentences.empty() ? "" : "\nNotes\n";
        for (const std::string& sentence : sentences) {
            text_ += "  - " + wrapped_text(sentence, 4).substr(4);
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

} // namespace smscope
