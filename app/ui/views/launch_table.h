#pragma once

#include "app/paint/scene/scene.h"
#include "app/support/worker.h"
#include "app/ui/views/launch_listing.h"

#include <QAbstractTableModel>

namespace smscope {

/// Shows a LaunchListing, and makes a new one when the trace, the search, the grouping or the order changes.
/// For a large trace that happens in the background, and the model is reset when it is done. A proxy model
/// would format every cell to sort and search.
class LaunchTable : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Cheap when the trace, the scope and the time unit are the same as before.
    void setScene(const Scene& scene);
    /// Tells what the launches of `trace` waste, whenever that is the one listed.
    void setUse(const std::shared_ptr<const Trace>& trace, std::shared_ptr<const GpuUse> use);
    void setSearch(const QString& text);
    /// Also sorts: launches by their number, and groups by their time.
    void setGrouping(LaunchGrouping grouping);

    [[nodiscard]] const LaunchListing& listing() const { return m_listing; }
    [[nodiscard]] const LaunchQuery& query() const { return m_query; }
    /// Whether a newer listing is on its way.
    [[nodiscard]] bool isStale() const { return m_stale; }
    /// Whether the trace has anything to put in the column.
    [[nodiscard]] bool hasColumn(LaunchColumn column) const;
    /// Fixed, since fitting a column to its contents would read every row.
    static int widthOf(LaunchColumn column);
    /// "12 of 20,000 launches, 1.2 ms"
    [[nodiscard]] QString summary() const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    void relist();
    void show(LaunchListing listing);
    [[nodiscard]] Scene shownScene() const {
        return {.timeline = listing().timeline(), .options = m_options};
    }
    [[nodiscard]] QString textOf(const LaunchListing::Entry& entry, LaunchColumn column) const;
    [[nodiscard]] QString titleOf(LaunchColumn column) const;

    TimelinePtr m_timeline;
    ViewOptions m_options;
    std::weak_ptr<const Trace> m_traceOfUse;
    std::shared_ptr<const GpuUse> m_use;
    LaunchQuery m_query;
    LaunchListing m_listing;
    bool m_stale = false;
    Worker m_worker;
};

} // namespace smscope
