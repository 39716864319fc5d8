#include "app/ui/knobs/launch_editor.h"

#include "app/support/text.h"
#include "app/support/theme/theme.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/link_button.h"

#include <QAbstractListModel>
#include <QAction>
#include <QListView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QVBoxLayout>

namespace smscope {

class LaunchRows : public QAbstractListModel {
public:
    enum Role { streamRole = Qt::UserRole, colorRole };

    explicit LaunchRows(LaunchEditor* editor) : QAbstractListModel(editor), m_editor(editor) {}

    void set(std::shared_ptr<const Scenario> scenario, bool editable) {
        m_editable = editable;
        if (scenario == m_scenario) {
            return;
        }
        const bool sameCount = m_scenario && m_scenario->launches.size() == scenario->launches.size();
        if (!sameCount) {
            beginResetModel();
        }
        m_scenario = std::move(scenario);
        if (!sameCount) {
            endResetModel();
        }
    }

    void setColors(const Timeline& picture) {
        m_colors.resize(picture.launches().size());
        std::ranges::transform(picture.launches(), m_colors.begin(), &LaunchSummary::kernel);
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() || !m_scenario ? 0 : static_cast<int>(m_scenario->launches.size());
    }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const auto row = static_cast<size_t>(index.row());
        const Launch& launch = m_scenario->launches.at(row);
        switch (role) {
        case Qt::DisplayRole:
            return plainText(launch.name);
        case Qt::EditRole:
            return toQt(launch.name);
        case Qt::ToolTipRole:
            return plainToolTip(plainText(launch.name));
        case streamRole:
            // A recording's names need the room, and its streams were numbered anew for the knobs.
            return m_editable ? QString("stream %1").arg(launch.stream) : QString();
        case colorRole:
            return row < m_colors.size() ? m_colors[row] : index.row();
        default:
            return {};
        }
    }

    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override {
        return QAbstractListModel::flags(index).setFlag(Qt::ItemIsEditable, m_editable);
    }

    bool setData(const QModelIndex& index, const QVariant& value, int /*role*/) override {
        Q_EMIT m_editor->renameAsked(static_cast<size_t>(index.row()), value.toString().trimmed());
        return true;
    }

private:
    LaunchEditor* m_editor;
    std::shared_ptr<const Scenario> m_scenario;
    std::vector<int> m_colors;
    bool m_editable = false;
};

namespace {

constexpr int launchRowHeight = 30;

class LaunchRowPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& /*option*/,
                                 const QModelIndex& /*index*/) const override {
        return {1, launchRowHeight};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const Theme& theme = currentTheme();
        const bool current = option.state.testFlag(QStyle::State_Selected);
        const QRectF box = QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -2.5);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(current ? theme.accent : theme.border);
        painter->setBrush(option.state.testFlag(QStyle::State_HasFocus) ? theme.tint(theme.accent, 0.1)
                                                                        : theme.background);
        painter->drawRoundedRect(box, 5, 5);
        painter->fillRect(QRectF(box.left() + 9.5, box.center().y() - 5, 10, 10),
                          theme.seriesColor(index.data(LaunchRows::colorRole).toUInt()));
        const QRectF text = box.adjusted(27, 0, -9, 0);
        const QString stream = index.data(LaunchRows::streamRole).toString();
        painter->setPen(theme.mutedText);
        painter->drawText(text, Qt::AlignVCenter | Qt::AlignRight, stream);
        painter->setPen(theme.text);
        const int room = static_cast<int>(text.width()) - option.fontMetrics.horizontalAdvance(stream) - 8;
        painter->drawText(text, Qt::AlignVCenter,
                          option.fontMetrics.elidedText(index.data().toString(), Qt::ElideRight, room));
        painter->restore();
    }
};

} // namespace

LaunchEditor::LaunchEditor()
    : m_rows(new LaunchRows(this)), m_list(new QListView), m_add(makeLink("+ Add")),
      m_remove(makeLink("Remove")), m_removeAction(addListAction("Remove", QKeySequence::Delete)),
      m_renameAction(addListAction("Rename", Qt::Key_F2)),
      m_upAction(addListAction("Issue earlier", Qt::CTRL | Qt::Key_Up)),
      m_downAction(addListAction("Issue later", Qt::CTRL | Qt::Key_Down)) {
    m_add->setObjectName("addLaunch");
    m_add->setToolTip("Add a copy of this launch, in a stream of its own");
    m_remove->setObjectName("removeLaunch");
    m_list->setObjectName("launches");
    m_list->setAccessibleName("Launches");
    m_list->setModel(m_rows);
    m_list->setItemDelegate(new LaunchRowPainter(m_list));
    m_list->setUniformItemSizes(true);
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setEditTriggers(QAbstractItemView::DoubleClicked);
    m_list->setContextMenuPolicy(Qt::ActionsContextMenu);

    auto* top = new QHBoxLayout;
    top->setSpacing(12);
    top->addWidget(makeLabel("Launches", Tone::heading), 1);
    top->addWidget(m_remove);
    top->addWidget(m_add);
    QVBoxLayout* column = makeColumn(this, 6);
    column->addLayout(top);
    column->addWidget(m_list);

    connect(m_add, &QPushButton::clicked, this, &LaunchEditor::addAsked);
    connect(m_remove, &QPushButton::clicked, m_removeAction, &QAction::trigger);
    connect(m_removeAction, &QAction::triggered, this, [this] { Q_EMIT removeAsked(m_current); });
    connect(m_renameAction, &QAction::triggered, this, [this] { m_list->edit(m_list->currentIndex()); });
    connect(m_upAction, &QAction::triggered, this, [this] { Q_EMIT moveAsked(m_current, m_current - 1); });
    connect(m_downAction, &QAction::triggered, this, [this] { Q_EMIT moveAsked(m_current, m_current + 1); });
    connect(m_list->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& index) {
                if (index.isValid() && !m_updating) {
                    Q_EMIT chosen(static_cast<size_t>(index.row()));
                }
            });
}

QAction* LaunchEditor::addListAction(const QString& text, const QKeySequence& key) {
    QAction* action = m_list->addAction(text, key);
    action->setShortcutContext(Qt::WidgetShortcut);
    return action;
}

void LaunchEditor::setColors(const Timeline& picture) {
    m_rows->setColors(picture);
    m_list->viewport()->update();
}

void LaunchEditor::setLaunches(std::shared_ptr<const Scenario> scenario, size_t current, bool editable) {
    constexpr size_t mostRowsShown = 4;
    const QScopedValueRollback updating(m_updating, true);
    const size_t count = scenario->launches.size();
    m_current = current;
    m_rows->set(std::move(scenario), editable);
    m_list->setCurrentIndex(m_rows->index(static_cast<int>(current)));
    m_list->setFixedHeight(launchRowHeight * static_cast<int>(std::min(count, mostRowsShown)));
    m_list->viewport()->update();
    m_add->setVisible(editable);
    m_remove->setVisible(editable && count > 1);
    m_removeAction->setEnabled(editable && count > 1);
    m_renameAction->setEnabled(editable);
    m_upAction->setEnabled(editable && current > 0);
    m_downAction->setEnabled(editable && current + 1 < count);
}

} // namespace smscope
