#pragma once

#include "app/model/workspace.h"

#include <QSplitter>

class QTabWidget;

namespace smscope {

class ActivityBar;
class Inspector;
class KnobSide;
class LaunchList;
class TimelineView;

/// The window's body: knobs on the left, the picture in the middle with other views under it, and what it
/// means on the right. It keeps them in step with each other, with the session and with the settings.
class Panes : public QSplitter {
    Q_OBJECT

public:
    explicit Panes(Workspace& workspace);

    [[nodiscard]] KnobSide& knobSide() const { return *m_knobSide; }
    [[nodiscard]] TimelineView& view() const { return *m_view; }
    [[nodiscard]] Inspector& inspector() const { return *m_inspector; }
    [[nodiscard]] ActivityBar& activityBar() const { return *m_activityBar; }

    void focusNextPane();
    /// Writes the sizes and options that the user has set by hand.
    void saveLook(WindowSettings& settings) const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makePicture();
    QTabWidget* makeViews();
    void shareLaunchChoice();
    void showPicture(bool sameSubject);
    void showChosenPanes();
    void noteDraggedSizes();

    Workspace& m_workspace;
    TimelineView* m_view;
    KnobSide* m_knobSide;
    Inspector* m_inspector;
    QTabWidget* m_views = nullptr;
    LaunchList* m_launches = nullptr;
    ActivityBar* m_activityBar = nullptr;

    // Empty until the user drags a divider.
    std::optional<int> m_knobsWidth;
    std::optional<int> m_summaryWidth;
    std::optional<int> m_viewsHeight;
};

} // namespace smscope
