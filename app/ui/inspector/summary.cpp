#include "app/ui/inspector/summary.h"

#include "app/support/text.h"
#include "core/base/units.h"

#include <cmath>

namespace smscope {
namespace {

QString ticksText(const Trace& trace, Ticks ticks) {
    return toQt(format_ticks(static_cast<double>(ticks), trace.unit));
}

void addScheduleFacts(QList<Fact>& facts, const Trace& trace, const LaunchTrace& launch,
                      const LaunchStats& stats) {
    const Words words = words_of(trace, launch.device);
    const QString blocks = toQt(words.block) + 's';
    if (stats.blocks) {
        const QString where =
            stats.sms_used ? " on " + toQt(format_count(*stats.sms_used, words.sm)) : QString();
        facts.append({capitalized(blocks.toStdString()), toQt(format_count(*stats.blocks)) + where});
    }
    if (launch.dropped_blocks > 0) {
        facts.append(
            {"Not recorded", toQt(format_count(launch.dropped_blocks)) + ' ' + blocks, Tone::warning});
    }
    if (stats.waves) {
        // Three decimals where two would hide a nearly empty last wave.
        const double partial = std::abs(*stats.waves - std::round(*stats.waves));
        facts.append({words.warp == "warp" ? "Waves" : "Rounds",
                      QString::number(*stats.waves, 'f', partial > 0 && partial < 0.005 ? 3 : 2), Tone::plain,
                      QString("The grid, over the %1 that the whole GPU holds at once.").arg(blocks)});
    }
    if (stats.peak_blocks_per_sm) {
        const QString theory = stats.theory ? QString(" of %1").arg(stats.theory->blocks_per_sm) : QString();
        facts.append({QString("Peak %1 per %2").arg(blocks, toQt(words.sm)),
                      QString::number(*stats.peak_blocks_per_sm) + theory});
    }
    if (stats.achieved_occupancy) {
        facts.append({"Occupancy over elapsed time", toQt(format_percent(*stats.achieved_occupancy)),
                      Tone::plain,
                      QString("Resident %1s, averaged over every %2 and the launch's whole span.")
                          .arg(toQt(words.warp), toQt(words.sm))});
    }
    if (stats.active_occupancy) {
        facts.append(
            {"Occupancy while active", toQt(format_percent(*stats.active_occupancy)), Tone::plain,
             QString(
                 "Counts only the time that each %1 holds work, as Nsight Compute's achieved occupancy does.")
                 .arg(toQt(words.sm))});
    }
}

void addKernelFacts(Summary& summary, const Trace& trace, size_t index) {
    const LaunchTrace& launch = trace.launches[index];
    const bool hasKnobs = trace.scenario && index < trace.scenario->launches.size();
    const BlockShape asked = hasKnobs ? trace.scenario->launches[index].block : BlockShape{};
    // What only repeats a knob, or says that all is well, is a detail.
    const auto facts = [&](bool news) -> QList<Fact>& { return news ? summary.launch : summary.details; };
    const Architecture& arch = trace.devices.at(static_cast<size_t>(launch.device)).arch;
    const Words words = words_for(arch);
    if (launch.shape && launch.shape->regs > 0) {
        facts(launch.shape->regs != asked.regs && launch.source != Source::simulated)
            .append({capitalized(words.registers), QString::number(launch.shape->regs), Tone::plain,
                     "What each " + toQt(words.thread) + " ran with, any probe included."});
    }
    if (const auto local = launch.measurements->local_bytes) {
        facts(*local > 0)
            .append({"Spills and stack", *local > 0 ? toQt(format_bytes(*local)) + " a thread" : "none",
                     *local > 0 ? Tone::warning : Tone::plain});
    }
    if (launch.shape && launch.shape->smem_bytes > 0) {
        facts(launch.shape->smem_bytes != asked.smem_bytes)
            .append({capitalized(words.smem), toQt(format_bytes(launch.shape->smem_bytes))});
    }
    if (launch.shape && launch.shape->smem_config && arch.smem_configs.size() > 1) {
        summary.details.append(
            {toQt(words.sm) + " configured with", toQt(format_bytes(*launch.shape->smem_config)), Tone::plain,
             "The shared memory configuration that the launch ran with; the rest is L1 cache."});
    }
}

void addProbeFacts(QList<Fact>& facts, const Measurements& measured, const LaunchStats& stats) {
    if (measured.probed_ns && measured.unprobed_ns.value_or(0) > 0) {
        const double ratio = double(*measured.probed_ns) / double(*measured.unprobed_ns);
        facts.append({"Probe's cost", QString::number(ratio, 'f', 3) + "×",
                      ratio > 1.1 ? Tone::warning : Tone::plain,
                      QString("Median kernel time: %1 with the probe, %2 without.")
                          .arg(toQt(format_ns(double(*measured.probed_ns))),
                               toQt(format_ns(double(*measured.unprobed_ns))))});
    }
    if (measured.unprobed_blocks_per_sm && stats.theory &&
        *measured.unprobed_blocks_per_sm != stats.theory->blocks_per_sm) {
        facts.append({"Blocks per SM without probe", QString::number(*measured.unprobed_blocks_per_sm),
                      Tone::warning, "The probe's registers changed this kernel's occupancy."});
    }
    if (measured.distorted) {
        facts.append({"Timing", "probably distorted", Tone::warning,
                      "Recording probably changed this launch's timing."});
    }
}

QString detailNote(BlockDetail detail) {
    switch (detail) {
    case BlockDetail::ends_inferred:
        return "Each block's SM and start were measured; its end is inferred.";
    case BlockDetail::on_demand:
        return "Only this launch's start and end were measured; its blocks are estimated.";
    case BlockDetail::unrecorded:
        return "This launch ran, but nothing is known of its blocks.";
    default:
        return {};
    }
}

} // namespace

Summary summaryOf(const Trace& trace, size_t launch, const LaunchStats& stats) {
    Summary summary;
    for (const std::string& note : worded(trace.notes, Voice::plain)) {
        summary.notes << toQt(note);
    }
    if (launch >= trace.launches.size()) {
        return summary;
    }
    const LaunchTrace& shown = trace.launches[launch];
    const Device& device = trace.devices.at(static_cast<size_t>(shown.device));
    const Measurements& measured = *shown.measurements;
    const bool several = trace.launches.size() > 1;
    (trace.scenario ? summary.details
     : several      ? summary.whole
                    : summary.launch)
        .append({"Device", device.name.empty() ? "unknown" : toQt(device.name)});
    if (several) {
        summary.whole.append({"Launches", toQt(format_count(std::ssize(trace.launches)))});
        summary.whole.append({"Total time", ticksText(trace, time_of(trace).length())});
        summary.launchName = toQt(shown.name);
    }
    if (shown.source != source_of(trace)) {
        summary.launch.append({"Source", toQt(to_string(shown.source))});
    }
    if (measured.result != ResultCheck::unchecked) {
        const bool right = measured.result == ResultCheck::right;
        summary.launch.append({"Result", right ? "correct" : "wrong", right ? Tone::good : Tone::error,
                               "The kernel's output, compared with a reference."});
    }
    summary.launch.append({"Duration", ticksText(trace, shown.time.length())});
    if (measured.cupti_ns) {
        summary.details.append({"CUPTI's duration", toQt(format_ns(double(*measured.cupti_ns))), Tone::plain,
                                "An independent measurement of the same launch."});
    }
    addScheduleFacts(summary.launch, trace, shown, stats);
    addKernelFacts(summary, trace, launch);
    if (measured.unprobed_regs) {
        summary.details.append({"Registers without probe", QString::number(*measured.unprobed_regs)});
    }
    addProbeFacts(summary.launch, measured, stats);

    for (const std::string& note : worded(shown.notes, Voice::plain)) {
        summary.notes << toQt(note);
    }
    if (shown.notes.empty() && shown.detail != BlockDetail::complete) {
        summary.notes << detailNote(shown.detail);
    }
    if (stats.theory && stats.peak_blocks_per_sm > stats.theory->blocks_per_sm &&
        shown.source == Source::measured) {
        summary.notes
            << "The peak can pass the limit, since warps that leave early make room before their block ends.";
    }
    summary.notes.removeDuplicates();
    summary.canTimeProbe = shown.source == Source::measured && trace.scenario && !measured.probed_ns;
    return summary;
}

} // namespace smscope
