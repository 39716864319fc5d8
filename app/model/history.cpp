#include "app/model/history.h"

#include <algorithm>

namespace smscope {

void History::restart(Setup setup) {
    m_setups = {std::move(setup)};
    m_index = 0;
}

void History::push(Setup setup) {
    // A recorded program's scenario is large, so fewer steps of it are kept.
    constexpr size_t mostLaunchesKept = 200'000;
    const size_t mostSteps =
        std::clamp<size_t>(mostLaunchesKept / (setup.scenario->launches.size() + 1), 3, 200);
    m_setups.resize(m_index + 1);
    m_setups.push_back(std::move(setup));
    while (m_setups.size() > mostSteps) {
        // The first setup stays: it may be the opened file.
        m_setups.erase(m_setups.begin() + 1);
    }
    m_index = m_setups.size() - 1;
}

void History::amend(Setup setup) {
    if (canUndo()) {
        undo();
    }
    push(std::move(setup));
}

} // namespace smscope
