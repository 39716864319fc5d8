#include "app/ui/window/panes.h"

#include "app/support/widgets/layouts.h"
#include "app/support/widgets/link_button.h"
#include "app/support/widgets/tab_order.h"
#include "app/ui/inspector/inspector.h"
#include "app/ui/knobs/knob_panel.h"
#include "app/ui/knobs/knob_side.h"
#include "app/ui/views/copy_list.h"
#include "app/ui/views/duration_histogram.h"
#include "app/ui/views/grid_map.h"
#include "app/ui/views/launch_list.h"
#include "app/ui/views/phase_table.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "app/ui/window/activity_bar.h"
#include "app/ui/window/notice_bar.h"

#include <QEvent>
#include <QSlider>
#include <QTabWidget>

#include <algorithm>

namespace smscope {

Panes::Panes(Workspace& workspace)
    : m_workspace(workspace), m_view(new TimelineView), m_knobSide(new KnobSide(workspace.session)),
      m_inspector(new Inspector(workspace, *m_view)) {
    const WindowSettings& settings = workspace.preferences.settings();
    m_views = makeViews();
    auto* centre = new QSplitter(Qt::Vertical);
    centre->addWidget(makePicture());
    centre->addWidget(m_views);
    centre->setStretchFactor(0, 1);
    addWidget(m_knobSide);
    addWidget(centre);
    addWidget(m_inspector);
    setStretchFactor(1, 1);
    for (QSplitter* splitter : QList<QSplitter*>{centre, this}) {
        splitter->setHandleWidth(1);
        splitter->setChildrenCollapsible(false);
        connect(splitter, &QSplitter::splitterMoved, this, &Panes::noteDraggedSizes);
    }
    setSizes({settings.knobsWidth, 1, settings.summaryWidth});
    centre->setSizes({1, settings.viewsHeight});
    m_knobSide->knobs().showMore(settings.showMoreKnobs);
    m_view->restoreState(settings.timeline);
    m_view->installEventFilter(this);
    showChosenPanes();

    // New pictures are indexed for the view's overlay, which saves indexing them twice.
    const auto shareMetric = [this] { m_workspace.session.setMetric(m_view->options().metric); };
    shareMetric();
    connect(m_view, &TimelineView::optionsChanged, this, shareMetric);
    shareLaunchChoice();
    connect(&workspace.session, &Session::pictureChanged, this, &Panes::showPicture);
    connect(&workspace.analysis, &Analysis::explained, m_launches, [this](const Explanation& explanation) {
        m_launches->setUse(explanation.trace, explanation.use);
    });
    connect(&workspace.preferences, &Preferences::changed, this, &Panes::showChosenPanes);
    connect(&m_knobSide->knobs(), &KnobPanel::finished, this, [this] { m_view->setFocus(); });
    connect(m_knobSide, &KnobSide::kernelEditAsked, &workspace.kernelFiles, &KernelFiles::editCurrentLaunch);
    connect(m_knobSide, &KnobSide::completeFileAsked, &workspace.documents, &Documents::complete);
    connect(m_knobSide, &KnobSide::deferredKnobsAsked, &workspace.documents, &Documents::makeDeferredKnobs);
}

QWidget* Panes::makePicture() {
    auto* picture = new QWidget;
    QVBoxLayout* column = makeColumn(picture, 0);
    column->addWidget(new NoticeBar(m_workspace.notices));
    column->addWidget(m_view, 1);
    m_activityBar = new ActivityBar(m_workspace.workers, picture);
    connect(m_activityBar, &ActivityBar::cancelAsked, &m_workspace, &Workspace::cancel);
    connect(&m_workspace.notices, &Notices::told, m_activityBar, &ActivityBar::tell);
    return picture;
}

QTabWidget* Panes::makeViews() {
    auto* views = new QTabWidget;
    views->setDocumentMode(true);
    // In the order of WindowSettings::viewNames().
    m_launches = new LaunchList(m_view);
    views->addTab(m_launches, "Launches");
    views->addTab(new DurationHistogram(m_view), "Block durations");
    views->addTab(new GridMap(m_view), "Grid map");
    views->addTab(new PhaseTable(m_view), "Turns and phases");
    views->addTab(new CopyList(m_view), "Copies");
    QPushButton* hide = makeLink("Hide  ");
    views->setCornerWidget(hide);
    const auto choose = [this](const QString& name) {
        m_workspace.preferences.change([&](WindowSettings& settings) { settings.view = name; });
    };
    connect(hide, &QPushButton::clicked, this, [choose] { choose({}); });
    connect(views, &QTabWidget::currentChanged, this,
            [choose](int index) { choose(WindowSettings::viewNames().value(index)); });
    return views;
}

/// The launch that is selected on the view is the one on the knobs, and the other way round.
void Panes::shareLaunchChoice() {
    Session& session = m_workspace.session;
    connect(m_view, &TimelineView::selectionChanged, this, [this, &session] {
        if (const auto launch = m_view->selection().launch; launch && session.pictureIsCurrent()) {
            session.chooseLaunch(*launch);
        }
    });
    connect(m_knobSide, &KnobSide::launchPicked, this, [this, &session](size_t launch) {
        if (session.picture() && launch < session.picture()->trace().launches.size()) {
            m_view->select({.launch = launch});
        }
    });
}

void Panes::showPicture(bool sameSubject) {
    const TimelinePtr& picture = m_workspace.session.picture();
    const size_t launch = m_workspace.session.currentLaunch();
    if (!sameSubject && m_knobSide->isAncestorOf(window()->focusWidget())) {
        // The keys that follow are meant for the new picture, and not for a field of the old one.
        m_view->setFocus();
    }
    m_view->setTimeline(picture, sameSubject ? TimelineView::Keep::view : TimelineView::Keep::nothing);
    if (!sameSubject) {
        // Of a program's many launches, the knobs would show only the first. Its kernel table says more.
        const bool isProfile = !picture->trace().scenario && picture->launches().size() > few_kernels;
        m_launches->startOver(/*byKernel=*/isProfile);
        m_workspace.preferences.arrangeForProfile(isProfile);
    }
    // The view keeps its selection by number, which adding or moving a launch changes.
    if (launch != m_view->selection().launch.value_or(0) && launch < picture->trace().launches.size()) {
        m_view->select({.launch = launch});
    }
}

void Panes::showChosenPanes() {
    const WindowSettings& settings = m_workspace.preferences.settings();
    m_knobSide->setVisible(settings.showKnobs);
    m_inspector->setVisible(settings.showSummary);
    const auto view = static_cast<int>(WindowSettings::viewNames().indexOf(settings.view));
    const QSignalBlocker quiet(m_views);
    m_views->setCurrentIndex(view);
    m_views->setVisible(view >= 0);
}

void Panes::saveLook(WindowSettings& settings) const {
    settings.timeline = m_view->saveState();
    settings.showMoreKnobs = m_knobSide->knobs().showsMore();
    settings.knobsWidth = m_knobsWidth.value_or(settings.knobsWidth);
    settings.summaryWidth = m_summaryWidth.value_or(settings.summaryWidth);
    settings.viewsHeight = m_viewsHeight.value_or(settings.viewsHeight);
}

void Panes::noteDraggedSizes() {
    if (m_knobSide->isVisible()) {
        m_knobsWidth = m_knobSide->width();
    }
    if (m_inspector->isVisible()) {
        m_summaryWidth = m_inspector->width();
    }
    if (m_views->isVisible()) {
        m_viewsHeight = m_views->height();
    }
}

void Panes::focusNextPane() {
    QWidgetList panes{m_knobSide, m_view, m_views, m_inspector};
    const QWidget* focused = window()->focusWidget();
    const auto current = std::ranges::find_if(
        panes, [&](const QWidget* pane) { return pane == focused || pane->isAncestorOf(focused); });
    if (current != panes.end()) {
        std::rotate(panes.begin(), current + 1, panes.end());
    }
    for (QWidget* pane : std::as_const(panes)) {
        if (const QWidgetList stops = tabStopsIn(pane); !stops.isEmpty()) {
            tabTo(pane == m_view ? pane : stops.front());
            return;
        }
    }
}

bool Panes::eventFilter(QObject* watched, QEvent* event) {
    // A slider keeps the focus after a drag, and would swallow the keys that zoom and pan.
    const bool sliderHasFocus = qobject_cast<QSlider*>(window()->focusWidget()) != nullptr;
    if (watched == m_view && event->type() == QEvent::Enter && sliderHasFocus) {
        m_view->setFocus();
    }
    return QSplitter::eventFilter(watched, event);
}

} // namespace smscope
