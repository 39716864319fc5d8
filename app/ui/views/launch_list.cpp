#include "app/ui/views/launch_list.h"

#include "app/ui/views/follower.h"
#include "app/ui/views/launch_table.h"
#include "app/ui/views/timeline/timeline_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QStandardItemModel>
#include <QTableView>

namespace smscope {

struct LaunchList::Parts {
    TimelineView* view = nullptr;
    LaunchTable* model = nullptr;
    QTableView* table = nullptr;
    QComboBox* grouping = nullptr;
    QLabel* summary = nullptr;
    bool following = false; ///< The table's selection is being set from the view's.

    void setUpTable() const {
        table->setObjectName("launchTable");
        table->setAccessibleName(tr("Launches"));
        table->setModel(model);
        table->setFrameShape(QFrame::NoFrame);
        table->setShowGrid(false);
        table->setWordWrap(false);
        table->setTabKeyNavigation(false);
        table->setIconSize({9, 9});
        table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
        table->setSelectionBehavior(QAbstractItemView::SelectRows);
        table->setSelectionMode(QAbstractItemView::SingleSelection);
        table->verticalHeader()->hide();
        table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
        table->verticalHeader()->setMinimumSectionSize(20);
        table->verticalHeader()->setDefaultSectionSize(20);
        table->horizontalHeader()->setHighlightSections(false);
        table->horizontalHeader()->setStretchLastSection(true);
        table->sortByColumn(LaunchTable::number, Qt::AscendingOrder);
        table->setSortingEnabled(true);
        // Fixed, since fitting them to their contents would read every row.
        constexpr std::array<int, LaunchTable::columns> widths{50,  210, 82, 74,  84,  62, 54,
                                                               112, 64,  70, 112, 160, 160};
        for (int column = 0; column < LaunchTable::columns; ++column) {
            table->setColumnWidth(column, widths.at(column));
        }
    }

    void showModel() {
        for (int column = 0; column < LaunchTable::columns; ++column) {
            table->setColumnHidden(column, !model->hasColumn(static_cast<LaunchTable::Column>(column)));
        }
        for (int i = 0; i < grouping->count(); ++i) {
            static_cast<QStandardItemModel*>(grouping->model())
                ->item(i)
                ->setEnabled(model->canGroupBy(static_cast<LaunchTable::Grouping>(i)));
        }
        summary->setText(model->summary());
        showSelection();
    }

    void showSelection() {
        const std::optional<size_t> launch = view->selection().launch;
        const int row = launch ? model->rowOf(*launch) : -1;
        following = true;
        if (row < 0) {
            table->selectionModel()->clear();
        } else if (!table->selectionModel()->isRowSelected(row)) {
            table->setCurrentIndex(model->index(row, LaunchTable::name));
        }
        following = false;
    }

    void choose(int row) const {
        view->select({model->launchAt(row), {}, {}});
        view->revealSelection();
    }
};

LaunchList::LaunchList(TimelineView* view, QWidget* parent) : QWidget(parent) {
    setFont(uiFont(12));
    m_parts = std::make_unique<Parts>(
        Parts{view, new LaunchTable(this), new QTableView(this), new QComboBox(this), new QLabel(this)});
    Parts& parts = *m_parts;
    parts.setUpTable();
    auto* search = new QLineEdit(this);
    search->setObjectName("launchSearch");
    search->setPlaceholderText(tr("Search name, operator or range"));
    search->setAccessibleName(tr("Search launches"));
    search->setClearButtonEnabled(true);
    search->setMaximumWidth(320);
    parts.grouping->setObjectName("launchGrouping");
    parts.grouping->setAccessibleName(tr("Group launches"));
    parts.grouping->addItems({tr("Each launch"), tr("By kernel"), tr("By operator"), tr("By input shapes"),
                              tr("By range"), tr("By stream")});
    parts.summary->setForegroundRole(QPalette::PlaceholderText);
    parts.summary->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    parts.summary->setMinimumWidth(1);

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(8, 4, 8, 4);
    bar->setSpacing(6);
    bar->addWidget(search, 2);
    bar->addWidget(parts.grouping);
    bar->addWidget(parts.summary, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(parts.table);
    setFocusProxy(search);
    setTabOrder(search, parts.grouping);
    setTabOrder(parts.grouping, parts.table);

    connect(search, &QLineEdit::textChanged, parts.model, &LaunchTable::setSearch);
    connect(search, &QLineEdit::returnPressed, this, [&parts] {
        if (parts.model->rowCount({}) > 0) {
            parts.choose(0);
            parts.table->setFocus();
        }
    });
    connect(parts.grouping, &QComboBox::currentIndexChanged, this, [&parts](int index) {
        parts.model->setGrouping(static_cast<LaunchTable::Grouping>(index));
        parts.table->sortByColumn(index == 0 ? LaunchTable::number : LaunchTable::duration,
                                  index == 0 ? Qt::AscendingOrder : Qt::DescendingOrder);
    });
    connect(parts.model, &LaunchTable::modelReset, this, [&parts] { parts.showModel(); });
    connect(parts.table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [&parts](const QItemSelection& selected) {
                if (!parts.following && !selected.isEmpty()) {
                    parts.choose(selected.front().top());
                }
            });
    connect(parts.table, &QTableView::activated, view, &TimelineView::fitSelection);
    new ViewFollower(view, this, [&parts] {
        parts.model->setScene(parts.view->scene());
        if (!parts.model->canGroupBy(static_cast<LaunchTable::Grouping>(parts.grouping->currentIndex()))) {
            parts.grouping->setCurrentIndex(0);
        }
        parts.showSelection();
    });
    parts.showModel();
}

LaunchList::~LaunchList() = default;

} // namespace smscope
