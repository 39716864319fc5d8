#include "app/ui/views/launch_table.h"

#include "app/paint/scene/labels.h"
#include "app/paint/scene/time_format.h"
#include "app/support/text.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/trace/launch_stats.h"

#include <unordered_map>

namespace smscope {
namespace {

constexpr size_t unlisted = SIZE_MAX;

SharedText Tags::* tagFor(LaunchTable::Grouping grouping) {
    using enum LaunchTable::Grouping;
    return grouping == op            ? &Tags::op
           : grouping == inputShapes ? &Tags::input_shapes
           : grouping == range       ? &Tags::range
                                     : nullptr;
}

bool holdsWords(LaunchTable::Column column) {
    return column == LaunchTable::name || column >= LaunchTable::source;
}

} // namespace

void LaunchTable::setScene(const Scene& scene) {
    const bool same = scene.timeline && m_scene.timeline &&
                      scene.timeline->shared_trace() == m_scene.timeline->shared_trace() &&
                      scene.options.cycles == m_scene.options.cycles;
    m_scene.timeline = scene.timeline;
    m_scene.options = scene.options;
    if (same) {
        return;
    }
    m_tags.clear();
    for (const auto tag : {&Tags::op, &Tags::input_shapes, &Tags::range}) {
        if (scene.timeline &&
            std::ranges::any_of(scene.timeline->trace().launches,
                                [&](const LaunchTrace& launch) { return !(launch.tags.*tag).empty(); })) {
            m_tags.emplace_back(tag);
        }
    }
    rebuild();
}

void LaunchTable::setSearch(const QString& text) {
    m_search.clear();
    for (const QString& word : text.split(' ', Qt::SkipEmptyParts)) {
        m_search.push_back(to_lower(word.toStdString()));
    }
    rebuild();
}

void LaunchTable::setGrouping(Grouping grouping) {
    m_grouping = grouping;
    rebuild();
}

bool LaunchTable::hasColumn(Column column) const {
    if (m_grouping != Grouping::none) {
        return column == name || column == duration || column == count;
    }
    return column == op      ? canGroupBy(Grouping::op)
           : column == range ? canGroupBy(Grouping::range)
                             : column != count;
}

bool LaunchTable::canGroupBy(Grouping grouping) const {
    return tagFor(grouping) == nullptr || std::ranges::count(m_tags, tagFor(grouping)) > 0;
}

bool LaunchTable::matches(const LaunchTrace& launch) const {
    if (m_search.empty()) {
        return true;
    }
    std::string text = fmt::format("{} stream:{} {}", launch.name, launch.stream, to_string(launch.source));
    for (const auto& tag : launch.tags.by_key()) {
        text.append(" ").append(tag.second);
    }
    text = to_lower(text);
    return std::ranges::all_of(m_search,
                               [&](const std::string& word) { return text.find(word) != std::string::npos; });
}

std::string LaunchTable::groupName(const LaunchTrace& launch) const {
    if (m_grouping == Grouping::stream) {
        return streamLabel(m_scene.timeline->trace(), launch.device, launch.process, launch.stream)
            .toStdString();
    }
    const auto tag = tagFor(m_grouping);
    if (tag == nullptr) {
        return launch.name;
    }
    return (launch.tags.*tag).empty() ? "(none)" : (launch.tags.*tag).str();
}

void LaunchTable::rebuild() {
    beginResetModel();
    m_entries.clear();
    m_ids.assign(m_scene.timeline ? m_scene.timeline->launches().size() : 0, unlisted);
    std::unordered_map<std::string, size_t> groups;
    for (size_t i = 0; i < m_ids.size(); ++i) {
        const std::vector<LaunchTrace>& launches = m_scene.timeline->trace().launches;
        if (!matches(launches[i])) {
            continue;
        }
        m_ids[i] = m_grouping == Grouping::none
                       ? m_entries.size()
                       : groups.try_emplace(groupName(launches[i]), m_entries.size()).first->second;
        if (m_ids[i] == m_entries.size()) {
            m_entries.push_back({i, m_ids[i]});
        }
        Entry& entry = m_entries[m_ids[i]];
        entry.launch = launches[i].time.length() > launches[entry.launch].time.length() ? i : entry.launch;
        entry.time += launches[i].time.length();
        ++entry.count;
    }
    sortEntries();
    endResetModel();
}

void LaunchTable::sort(int column, Qt::SortOrder order) {
    m_sortColumn = static_cast<Column>(std::max(column, 0));
    m_sortOrder = order;
    beginResetModel();
    sortEntries();
    endResetModel();
}

void LaunchTable::sortEntries() {
    const auto sortBy = [&](auto keyOf) {
        std::vector<decltype(keyOf(Entry()))> keys(m_entries.size());
        for (const Entry& entry : m_entries) {
            keys[entry.id] = keyOf(entry);
        }
        std::ranges::sort(m_entries, [&](const Entry& a, const Entry& b) {
            const auto order = keys[a.id] <=> keys[b.id];
            return order == 0 ? a.id < b.id : (order < 0) == (m_sortOrder == Qt::AscendingOrder);
        });
    };
    if (holdsWords(m_sortColumn)) {
        sortBy([&](const Entry& entry) { return to_lower(wordsIn(entry, m_sortColumn)); });
    } else {
        sortBy([&](const Entry& entry) { return valueOf(entry, m_sortColumn).value_or(-1); });
    }
}

int LaunchTable::rowOf(size_t launch) const {
    const auto found =
        std::ranges::find(m_entries, launch < m_ids.size() ? m_ids[launch] : unlisted, &Entry::id);
    return found == m_entries.end() ? -1 : static_cast<int>(found - m_entries.begin());
}

QString LaunchTable::summary() const {
    if (!m_scene.timeline) {
        return {};
    }
    std::int64_t launches = 0;
    Ticks time = 0;
    for (const Entry& entry : m_entries) {
        launches += entry.count;
        time += entry.time;
    }
    const std::int64_t all = std::ssize(m_ids);
    return plainText(fmt::format("{}{} {}, ", launches == all ? "" : format_count(launches) + " of ",
                                 format_count(all), all == 1 ? "launch" : "launches")) +
           TimeFormat(m_scene).length(static_cast<double>(time));
}

std::optional<double> LaunchTable::valueOf(const Entry& entry, Column column) const {
    const Trace& trace = m_scene.timeline->trace();
    const LaunchTrace& launch = trace.launches[entry.launch];
    const std::int64_t blocks = launch.grid ? launch.grid->count() : std::ssize(launch.blocks);
    const auto ifKnown = [](bool known, auto value) {
        return known ? std::optional(static_cast<double>(value)) : std::nullopt;
    };
    switch (column) {
    case number:
        return static_cast<double>(entry.launch);
    case start:
        return static_cast<double>(launch.time.start);
    case duration:
        return static_cast<double>(entry.time);
    case count:
        return static_cast<double>(entry.count);
    case grid:
        return ifKnown(blocks > 0, blocks);
    case block:
        return ifKnown(launch.shape.has_value(), launch.shape ? launch.shape->threads.count() : 0);
    case ceiling: {
        const auto theory = theory_of(trace, launch);
        return ifKnown(theory.has_value(), theory ? theory->fraction() : 0);
    }
    case waves: {
        const LaunchSummary& summary = m_scene.timeline->launches()[entry.launch];
        return ifKnown(blocks > 0 && summary.blocks_per_sm > 0 && trace.devices[launch.device].sm_count > 0,
                       static_cast<double>(blocks) / static_cast<double>(summary.wave_size));
    }
    case stream:
        return m_scene.timeline->launches()[entry.launch].stream;
    default:
        return std::nullopt;
    }
}

std::string LaunchTable::wordsIn(const Entry& entry, Column column) const {
    const LaunchTrace& launch = m_scene.timeline->trace().launches[entry.launch];
    return column == name ? groupName(launch)
           : column == source
               ? std::string(to_string(launch.source)) + (launch.measurements->distorted ? ", slowed" : "")
               : (column == op ? launch.tags.op : launch.tags.range).str();
}

QString LaunchTable::textOf(const Entry& entry, Column column) const {
    if (holdsWords(column)) {
        return plainText(wordsIn(entry, column));
    }
    const std::optional<double> value = valueOf(entry, column);
    const Trace& trace = m_scene.timeline->trace();
    const LaunchTrace& launch = trace.launches[entry.launch];
    if (!value) {
        return {};
    }
    switch (column) {
    case start:
        return TimeFormat(m_scene).instant(*value,
                                           std::min(*value / 1000, static_cast<double>(entry.time) / 10));
    case duration:
        return TimeFormat(m_scene).length(*value);
    case ceiling:
        return plainText(format_percent(*value));
    case waves:
        return QString::number(*value, 'f', *value < 100 ? 2 : 0);
    case stream:
        return streamLabel(trace, launch.device, launch.process, launch.stream)
            .remove(QStringLiteral("stream "));
    default:
        return plainText(format_count(static_cast<std::int64_t>(std::min(*value, 9e18))));
    }
}

int LaunchTable::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_entries.size());
}

int LaunchTable::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : columns;
}

QVariant LaunchTable::data(const QModelIndex& index, int role) const {
    const Entry& entry = m_entries[index.row()];
    const auto column = static_cast<Column>(index.column());
    if (role == Qt::DisplayRole) {
        return textOf(entry, column);
    }
    if (role == Qt::TextAlignmentRole) {
        return (Qt::AlignVCenter | (holdsWords(column) ? Qt::AlignLeft : Qt::AlignRight)).toInt();
    }
    if (role == Qt::ToolTipRole && holdsWords(column)) {
        const std::string full = m_scene.timeline->trace().launches[entry.launch].tags.full_name;
        const bool isKernel = column == name && m_grouping <= Grouping::kernel;
        // A tooltip guesses whether it holds markup, so this one is markup, with the name escaped.
        return QStringLiteral("<p>%1</p>")
            .arg((isKernel && !full.empty() ? plainText(full) : textOf(entry, column)).toHtmlEscaped());
    }
    if (role == Qt::DecorationRole && column == name && m_grouping <= Grouping::kernel) {
        return currentTheme().seriesColor(
            static_cast<size_t>(m_scene.timeline->launches()[entry.launch].kernel));
    }
    return {};
}

QVariant LaunchTable::headerData(int section, Qt::Orientation orientation, int role) const {
    static constexpr std::array<const char*, columns> titles{
        "#",     "Name",   "Start",  "Duration", "Launches", "Grid", "Block", "Max. occupancy",
        "Waves", "Stream", "Source", "Operator", "Range"};
    if (orientation != Qt::Horizontal) {
        return {};
    }
    if (role == Qt::TextAlignmentRole) {
        return (Qt::AlignVCenter |
                (holdsWords(static_cast<Column>(section)) ? Qt::AlignLeft : Qt::AlignRight))
            .toInt();
    }
    if (role != Qt::DisplayRole) {
        return {};
    }
    return section == block && m_scene.timeline && !records_are_warps(m_scene.timeline->trace())
               ? capitalized(wordsOf(*m_scene.timeline).block)
               : tr(section == duration && m_grouping != Grouping::none ? "Total time" : titles.at(section));
}

} // namespace smscope
