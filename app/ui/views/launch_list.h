#pragma once

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QTableView;

namespace smscope {

class LaunchTable;
class TimelineView;

/// Every launch, sortable and searchable. Choosing one selects it in the view, and the reverse.
class LaunchList : public QWidget {
public:
    /// Follows `view` by itself, and does no work while hidden.
    explicit LaunchList(TimelineView* view, QWidget* parent = nullptr);

private:
    QLayout* makeBar();
    void setUpTable();
    void showListing();
    void showSelection();
    /// False while the rows are still those of the trace before.
    [[nodiscard]] bool listsShownTrace() const;
    void choose(int row);
    void chooseFirstMatch();

    TimelineView& m_view;
    LaunchTable* m_model;
    QLineEdit* m_search;
    QComboBox* m_grouping;
    QLabel* m_summary;
    QTableView* m_table;
    bool m_following = false;        ///< The table's selection is being set from the view's.
    bool m_awaitsFirstMatch = false; ///< Enter was pressed before the search was done.
};

} // namespace smscope
