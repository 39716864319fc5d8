#pragma once

#include <QKeySequence>
#include <QObject>

#include <functional>
#include <vector>

class QAction;
class QMenu;

namespace smscope {

/// Makes menu entries, and keeps them enabled and checked as their conditions say.
class Actions : public QObject {
public:
    using Condition = std::function<bool()>;

    struct Command {
        QString text;
        QKeySequence key;
        std::function<void()> act;
        Condition enabled; ///< Empty for always.
    };

    struct Toggle {
        QString text;
        QKeySequence key;
        std::function<void(bool)> set;
        Condition checked;
        Condition enabled; ///< Empty for always.
    };

    QAction* add(QMenu* menu, Command command);
    QAction* addToggle(QMenu* menu, Toggle toggle);
    void enableWhile(QAction* action, Condition enabled);
    /// Asks every condition again.
    void refresh();

private:
    std::vector<std::function<void()>> m_refreshers;
};

} // namespace smscope
