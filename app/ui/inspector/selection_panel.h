#pragma once

#include <QWidget>

class QLabel;

namespace smscope {

class FactList;
struct Scene;

/// What is known of the selected block, range or launch.
class SelectionPanel : public QWidget {
public:
    SelectionPanel();
    /// The scene must have a timeline and a selection.
    void describe(const Scene& scene);

private:
    QLabel* m_title;
    FactList* m_facts;
};

} // namespace smscope
