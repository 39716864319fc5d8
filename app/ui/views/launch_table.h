#pragma once

#include "app/paint/scene/scene.h"

#include <QAbstractTableModel>

namespace smscope {

/// The launches of a timeline as rows, or groups of them. It sorts and filters row numbers itself, since
/// a proxy model would format every cell to do so.
class LaunchTable : public QAbstractTableModel {
public:
    enum Column {
        number,
        name,
        start,
        duration,
        count,
        grid,
        block,
        ceiling,
        waves,
        stream,
        source,
        op,
        range,
        columns
    };
    enum class Grouping { none, kernel, op, inputShapes, range, stream };

    using QAbstractTableModel::QAbstractTableModel;

    /// Cheap when the trace and the time unit are the same as before.
    void setScene(const Scene& scene);
    /// Keeps the launches whose name, tags, stream or source contain each of the words.
    void setSearch(const QString& text);
    void setGrouping(Grouping grouping);

    /// Whether the trace has anything to put in the column.
    [[nodiscard]] bool hasColumn(Column column) const;
    [[nodiscard]] bool canGroupBy(Grouping grouping) const;
    /// A group's is its longest.
    [[nodiscard]] size_t launchAt(int row) const { return m_entries[row].launch; }
    /// Negative if the search leaves the launch out.
    [[nodiscard]] int rowOf(size_t launch) const;
    /// "12 of 20,000 launches, 1.2 ms"
    [[nodiscard]] QString summary() const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    struct Entry {
        size_t launch = 0;
        size_t id = 0; ///< The same for all launches of a group.
        std::int64_t count = 0;
        Ticks time = 0;
    };

    void rebuild();
    void sortEntries();
    [[nodiscard]] bool matches(const LaunchTrace& launch) const;
    [[nodiscard]] std::string groupName(const LaunchTrace& launch) const;
    [[nodiscard]] std::optional<double> valueOf(const Entry& entry, Column column) const;
    [[nodiscard]] std::string wordsIn(const Entry& entry, Column column) const;
    [[nodiscard]] QString textOf(const Entry& entry, Column column) const;

    Scene m_scene;
    std::vector<std::string> m_search;
    Grouping m_grouping = Grouping::none;
    Column m_sortColumn = number;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
    std::vector<Entry> m_entries;
    std::vector<size_t> m_ids;              ///< Entry::id by launch.
    std::vector<SharedText Tags::*> m_tags; ///< Those that some launch has.
};

} // namespace smscope
