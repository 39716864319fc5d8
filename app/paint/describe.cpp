#include "app/paint/describe.h"

#include "app/paint/time_axis.h"
#include "app/support/text.h"
#include "core/base/units.h"
#include "core/timeline/queries.h"
#include "core/trace/launch_stats.h"

namespace smscope {
namespace {

QString countText(std::int64_t count) {
    return QString::fromStdString(format_count(count));
}

QString countText(std::int64_t count, std::string_view noun) {
    return QString::fromStdString(format_count(count, noun));
}

QString shapeText(Dim3 shape, std::string_view noun) {
    if (shape.y == 1 && shape.z == 1) {
        return countText(shape.x, noun);
    }
    return QString::fromStdString(to_string(shape)).replace('x', QChar(0xd7)) + ' ' + plainText(noun) + 's';
}

QString sourceText(const LaunchTrace& launch) {
    switch (launch.detail) {
    case BlockDetail::ends_inferred:
        return QStringLiteral("estimated: ends inferred");
    case BlockDetail::on_demand:
        return QStringLiteral("estimated: only the span was measured");
    case BlockDetail::unrecorded:
        return plainText(to_string(launch.source)) + ": blocks not recorded";
    case BlockDetail::complete:
        break;
    }
    return plainText(to_string(launch.source));
}

void addTimes(Description& description, const Scene& scene, TimeRange time) {
    const TimeFormat format(scene);
    const auto length = static_cast<double>(time.length());
    description.rows.append({"Start", format.instant(static_cast<double>(time.start), length / 2000)});
    description.rows.append({"Duration", format.length(length)});
}

} // namespace

Words wordsOf(const Timeline& timeline) {
    return words_of(timeline.trace());
}

QString smLabel(const Timeline& timeline, int device, int sm) {
    const Device& its = timeline.trace().devices[device];
    if (std::cmp_less(sm, its.sm_labels.size()) && !its.sm_labels[sm].empty()) {
        return plainText(its.sm_labels[sm]);
    }
    return plainText(words_for(its.arch).sm) + ' ' + QString::number(sm);
}

QString groupLabel(const Timeline& timeline, RowOrder order, int group) {
    const std::string_view gpc = wordsOf(timeline).gpc;
    return (order == RowOrder::clusterGroup ? "group"
            : gpc.size() > 4                ? "SE"
                                            : plainText(gpc)) +
           ' ' + QString::number(group);
}

QString deviceLabel(const Trace& trace, size_t device) {
    const std::optional<int> index =
        device < trace.devices.size() ? trace.devices[device].gpu_index : std::nullopt;
    const bool unique = index && std::ranges::count(trace.devices, index, &Device::gpu_index) == 1;
    return QStringLiteral("GPU %1").arg(unique ? *index : static_cast<int>(device));
}

QString streamLabel(const Trace& trace, int device, int process, std::int64_t stream) {
    return (trace.devices.size() > 1 ? deviceLabel(trace, device) + ' ' : QString()) +
           (trace.processes.size() > 1 ? QStringLiteral("P%1 ").arg(process) : QString()) + "stream " +
           QString::number(stream);
}

QString metricName(const Timeline& timeline) {
    const Words words = wordsOf(timeline);
    switch (timeline.metric()) {
    case Metric::warps:
        return plainText(words.warp) + 's';
    case Metric::registers:
        return QStringLiteral("registers");
    case Metric::shared_memory:
        return plainText(words.smem);
    case Metric::blocks:
        break;
    }
    return plainText(words.block) + 's';
}

QString metricAmount(const Timeline& timeline, double level) {
    const std::int64_t amount = std::llround(level * timeline.metric_unit());
    if (timeline.metric() == Metric::shared_memory) {
        return QString::fromStdString(format_bytes(amount));
    }
    return timeline.metric() == Metric::registers ? countText(amount) : QString::number(level, 'g', 3);
}

QString launchParameters(const Trace& trace, const LaunchTrace& launch) {
    const Words words = words_of(trace, launch.device);
    QStringList parts;
    if (launch.grid && !records_are_warps(trace)) {
        parts << shapeText(*launch.grid, words.block);
    } else if (!launch.blocks.empty()) {
        parts << countText(std::ssize(launch.blocks), words.block);
    }
    if (const auto& shape = launch.shape) {
        const QString threads = shapeText(shape->threads, words.thread);
        parts = QStringList{
            parts.isEmpty() ? threads
                            : parts.front() + (records_are_warps(trace) ? ", groups of " : " of ") + threads};
        if (shape->regs > 0) {
            parts << countText(shape->regs) + ' ' + plainText(words.registers) +
                         (words.registers.ends_with('s') ? "" : "s");
        }
        parts << (shape->smem_bytes > 0 ? QString::fromStdString(format_bytes(shape->smem_bytes)) : "no") +
                     ' ' + plainText(words.smem);
        if (shape->carveout) {
            parts << QStringLiteral("carveout %1%").arg(*shape->carveout);
        }
    }
    if (launch.cluster.count() > 1) {
        parts << "clusters of " + countText(launch.cluster.count());
    }
    if (launch.priority != 0) {
        parts << "priority " + QString::number(launch.priority);
    }
    return parts.join(", ");
}

Description describeBlock(const Scene& scene, BlockRef ref) {
    const Timeline& timeline = *scene.timeline;
    const Trace& trace = timeline.trace();
    const LaunchTrace& launch = trace.launches[ref.launch];
    const Block& block = timeline.block(ref);
    const Words words = wordsOf(timeline);
    const Place place = place_of(timeline, ref);

    Description description{capitalized(words.block) + ' ' + QString::number(block.index), {}};
    if (launch.grid && launch.grid->count() > launch.grid->x && !records_are_warps(trace)) {
        const Dim3 at = launch.grid->position_of(block.index);
        description.title += QStringLiteral(" (%1, %2, %3)").arg(at.x).arg(at.y).arg(at.z);
    }
    QString where = smLabel(timeline, launch.device, block.sm) +
                    (block.simd ? QStringLiteral(", SIMD %1").arg(block.simd_or_zero())
                                : QStringLiteral(", slot %1").arg(place.slot));
    if (trace.devices.size() > 1) {
        where.prepend(deviceLabel(trace, launch.device) + ", ");
    }
    description.rows = {{"Launch", plainText(launch.name)}, {"Ran on", where}};
    addTimes(description, scene, {block.start, block.end});
    if (!records_are_warps(trace)) {
        description.rows.append({"Wave", countText(wave_of(timeline.launches()[ref.launch], block) + 1)});
        if (const auto theory = theory_of(trace, launch)) {
            const int smem = launch.shape->smem_bytes;
            description.rows.append(
                {"Holds", countText(theory->warps_per_block, words.warp) +
                              (smem > 0 ? ", " + QString::fromStdString(format_bytes(smem)) : QString())});
        }
    }
    if (launch.source != Source::measured || launch.detail != BlockDetail::complete) {
        description.rows.append({"Source", sourceText(launch)});
    }
    return description;
}

Description describeLaunch(const Scene& scene, size_t index) {
    const Trace& trace = scene.timeline->trace();
    const LaunchTrace& launch = trace.launches[index];
    const Words words = words_for(trace.devices[launch.device].arch);
    Description description{plainText(launch.name),
                            {{"Ran on", streamLabel(trace, launch.device, launch.process, launch.stream)}}};
    if (std::cmp_less(launch.process, trace.processes.size()) && launch.process >= 0) {
        description.rows.append({"Process", plainText(trace.processes[launch.process])});
    }
    addTimes(description, scene, launch.time);
    if (launch.grid) {
        description.rows.append({"Grid", shapeText(*launch.grid, words.block)});
    }
    if (launch.shape) {
        description.rows.append({capitalized(words.block), shapeText(launch.shape->threads, words.thread)});
    }
    if (const auto theory = theory_of(trace, launch)) {
        description.rows.append(
            {"Fits", countText(theory->blocks_per_sm, words.block) + " per " + plainText(words.sm)});
    }
    for (const auto& [title, tag] : {std::pair("Operator", &Tags::op), std::pair("Range", &Tags::range)}) {
        if (!(launch.tags.*tag).empty()) {
            description.rows.append({title, plainText(launch.tags.*tag)});
        }
    }
    if (launch.dropped_blocks > 0) {
        description.rows.append({"Dropped", countText(launch.dropped_blocks, words.block)});
    }
    description.rows.append(
        {"Source", sourceText(launch) + (launch.measurements->distorted ? ", slowed by recording" : "")});
    return description;
}

Description describeSpan(const Scene& scene, size_t index) {
    const Span& span = scene.timeline->trace().spans[index];
    Description description{plainText(span.name), {}};
    addTimes(description, scene, span.time);
    if (span.bytes > 0) {
        description.rows.append({"Size", QString::fromStdString(format_bytes(span.bytes))});
    }
    return description;
}

Description describeRange(const Scene& scene, TimeRange range) {
    const Timeline& timeline = *scene.timeline;
    const Words words = wordsOf(timeline);
    const RangeStats stats = range_stats(timeline, range);
    const QString blocks = capitalized(words.block) + 's';
    const QString sm = plainText(words.sm);
    Description description{"Range of " + TimeFormat(scene).length(static_cast<double>(range.length())), {}};
    addTimes(description, scene, range);
    description.rows.back() = {"Launches", countText(stats.launches)};
    if (!stats.estimated) {
        description.rows.append({blocks + " started", countText(stats.blocks_started)});
        description.rows.append({blocks + " ended", countText(stats.blocks_ended)});
        description.rows.append(
            {sm + "s used", QStringLiteral("%1 of %2").arg(stats.sms_used).arg(timeline.rows().size())});
    }
    description.rows.append({blocks + " per " + sm, QString::number(stats.blocks_per_sm, 'f', 2)});
    if (stats.occupancy && timeline.metric() != Metric::blocks) {
        description.rows.append(
            {timeline.metric() == Metric::warps ? "Occupancy" : "Share of " + metricName(timeline),
             QString::fromStdString(format_percent(*stats.occupancy))});
    }
    if (stats.estimated) {
        description.rows.emplace_back("Source", "estimated");
    }
    return description;
}

Description describeSelection(const Scene& scene) {
    const Selection& selection = scene.selection;
    if (!scene.timeline) {
        return {};
    }
    if (const auto block = selection.block()) {
        return describeBlock(scene, *block);
    }
    if (selection.range) {
        return describeRange(scene, *selection.range);
    }
    return selection.launch ? describeLaunch(scene, *selection.launch) : Description();
}

} // namespace smscope
