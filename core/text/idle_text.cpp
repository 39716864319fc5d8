#include "core/text/idle_text.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/text/brief_name.h"
#include "core/text/copy_text.h"
#include "core/text/start_text.h"

namespace smscope {
namespace {

using IdleEvidence = evidence::IdleGpu;

/// "aten::conv2d > aten::cudnn_convolution > cudaMalloc": the outermost, and the two innermost.
std::string nest_text(const std::vector<SharedText>& names) {
    std::vector<std::string> kept;
    for (size_t depth = 0; depth < names.size(); ++depth) {
        if (depth == 0 || depth + 2 >= names.size()) {
            kept.push_back(brief_name(names[depth]));
        }
    }
    return join(kept, " > ");
}

std::string_view copy_advice(IdleEvidence::Copies copies) {
    switch (copies) {
    case IdleEvidence::Copies::pageable:
        return "Most of that copying is of pageable memory. From pinned memory, in its own stream, a copy is "
               "faster and can overlap kernels.";
    case IdleEvidence::Copies::pinned:
        return "The memory is pinned already: start each copy sooner, in its own stream, so that it overlaps "
               "kernels, or copy less.";
    case IdleEvidence::Copies::managed:
        return "Most of that copying is of managed memory: prefetch it in another stream before it is "
               "needed.";
    case IdleEvidence::Copies::on_device:
        return "Most of that copying never reaches the host: work in place, or copy in another stream.";
    case IdleEvidence::Copies::unknown:
        break;
    }
    return "In its own stream a copy can overlap kernels, provided that any host memory is pinned.";
}

std::string_view idle_advice(const IdleEvidence& idle) {
    switch (idle.main_cause) {
    case IdleEvidence::Cause::host_call:
        return "Most of it went in host calls that wait, allocate or load: warm up first, and synchronise "
               "less.";
    case IdleEvidence::Cause::late_launch:
        return "Fewer, larger kernels or a CUDA graph take load off the host.";
    case IdleEvidence::Cause::host_work:
        return "Most of it went in long stretches of the host's own work: do that ahead, or in another "
               "thread or process.";
    case IdleEvidence::Cause::copy:
        return copy_advice(idle.copies);
    case IdleEvidence::Cause::unknown:
        break;
    }
    return {};
}

/// "while the host was in cudaMalloc"
std::string gap_cause_text(const IdleEvidence& idle, TimeUnit unit, std::string_view next) {
    using Cause = IdleEvidence::Cause;
    const Span& span = idle.longest_gap_span;
    const HostActivity& host = idle.host;
    if (idle.longest_gap_cause == Cause::copy) {
        return fmt::format("during {}{}", span.name,
                           span.bytes > 0 ? " of " + rounded_bytes_text(span.bytes) : "");
    }
    // If the next kernel had been issued, what the host did meanwhile is no cause.
    if (idle.longest_gap_cause == Cause::unknown) {
        return idle.ends_with_scope ? "to the end" : fmt::format("before {}", next);
    }
    if (!host.mostly_in.empty()) {
        return "while the host was in " + nest_text(host.mostly_in);
    }
    if (idle.longest_gap_cause == Cause::host_call) {
        return fmt::format("while the host was in {}", span.name);
    }
    std::string text = idle.ends_with_scope ? "to the end" : fmt::format("until the host issued {}", next);
    if (host.operators > 0) {
        text += fmt::format(". Meanwhile the host ran {}, the longest being {} with {}",
                            format_count(host.operators, "operator"), brief_name(host.longest_operator),
                            format_ticks(static_cast<double>(host.longest_operator_time), unit));
    } else if (host.is_known) {
        text += ". Meanwhile the host was in no operator";
    }
    return text;
}

} // namespace

std::string idle_text(const Finding& finding, const IdleEvidence& idle, const Trace& trace,
                      std::string_view next) {
    const auto time = [&](Ticks ticks) { return format_ticks(static_cast<double>(ticks), trace.unit); };
    const Ticks lost = finding.lost.value_or(0);
    const std::string share = format_percent(static_cast<double>(lost) / static_cast<double>(idle.elapsed));
    const std::string place = fmt::format("from {}, {}", start_text(finding.where, trace.unit),
                                          gap_cause_text(idle, trace.unit, next));
    std::vector<std::string> sentences;
    if (idle.gaps == 1) {
        sentences.push_back(fmt::format("No kernel ran for {} of {}, {}.", share, time(idle.elapsed), place));
    } else {
        sentences.push_back(fmt::format("No kernel ran for {} of {}, in {}.", share, time(idle.elapsed),
                                        format_count(idle.gaps, "gap")));
        sentences.push_back(fmt::format("The longest gap is {}, {}.", time(finding.where.length()), place));
        if (idle.late > lost / 100) {
            sentences.push_back(
                fmt::format("For {} in all, the host had not yet issued the next kernel.", time(idle.late)));
        }
        if (idle.copying > lost / 100) {
            sentences.push_back(fmt::format("Copies fill {}.", time(idle.copying)));
        }
    }
    if (idle.recorders > 0) {
        sentences.push_back(
            fmt::format("That leaves out {} which may be the recorder's.", time(idle.recorders)));
    }
    if (const std::string_view advice = idle_advice(idle); !advice.empty()) {
        sentences.emplace_back(advice);
    }
    return join(sentences, " ");
}

} // namespace smscope
