#include "app/ui/window/actions.h"

#include <QMenu>

namespace smscope {

QAction* Actions::add(QMenu* menu, Command command) {
    QAction* action = menu->addAction(command.text, command.key);
    connect(action, &QAction::triggered, this, std::move(command.act));
    if (command.enabled) {
        enableWhile(action, std::move(command.enabled));
    }
    return action;
}

QAction* Actions::addToggle(QMenu* menu, Toggle toggle) {
    const auto flip = [set = toggle.set, checked = toggle.checked] { set(!checked()); };
    QAction* action = add(menu, {toggle.text, toggle.key, flip, toggle.enabled});
    action->setCheckable(true);
    m_refreshers.emplace_back([action, checked = toggle.checked] { action->setChecked(checked()); });
    return action;
}

void Actions::enableWhile(QAction* action, Condition enabled) {
    m_refreshers.emplace_back([action, enabled = std::move(enabled)] { action->setEnabled(enabled()); });
}

void Actions::refresh() {
    for (const auto& refresher : m_refreshers) {
        refresher();
    }
}

} // namespace smscope
