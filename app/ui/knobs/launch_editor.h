#pragma once

#include "core/timeline/timeline.h"

#include <QWidget>

#include <memory>

class QListView;
class QPushButton;

namespace smscope {

class LaunchRows;

/// The scenario's launches: choose the one that the knobs turn, and add, remove, rename or reorder them.
class LaunchEditor : public QWidget {
    Q_OBJECT

public:
    LaunchEditor();

    /// Without `editable`, launches can only be chosen.
    void setLaunches(std::shared_ptr<const Scenario> scenario, size_t current, bool editable);
    /// Each launch takes the colour that it has in `picture`.
    void setColors(const Timeline& picture);

Q_SIGNALS:
    void chosen(size_t launch);
    void addAsked();
    void removeAsked(size_t launch);
    void moveAsked(size_t launch, size_t place);
    void renameAsked(size_t launch, const QString& name);

private:
    QAction* addListAction(const QString& text, const QKeySequence& key);

    LaunchRows* m_rows;
    QListView* m_list;
    QPushButton* m_add;
    QPushButton* m_remove;
    QAction* m_removeAction;
    QAction* m_renameAction;
    QAction* m_upAction;
    QAction* m_downAction;
    size_t m_current = 0;
    bool m_updating = false;
};

} // namespace smscope
