#include "app/ui/window/main_window.h"

#include "app/support/text.h"
#include "app/support/widgets/apply_theme.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/link_button.h"
#include "app/support/widgets/tab_order.h"
#include "app/ui/dialogs/small_dialogs.h"
#include "app/ui/inspector/findings_panel.h"
#include "app/ui/inspector/inspector.h"
#include "app/ui/knobs/knob_panel.h"
#include "app/ui/knobs/knob_side.h"
#include "app/ui/views/duration_histogram.h"
#include "app/ui/views/grid_map.h"
#include "app/ui/views/launch_list.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "app/ui/window/activity_bar.h"
#include "app/ui/window/run_notices.h"
#include "app/ui/window/target_bar.h"
#include "app/ui/window/window_actions.h"
#include "app/ui/window/window_tools.h"
#include "core/scenario/scenario_file.h"

#include <QDialog>
#include <QDragEnterEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QScreen>
#include <QSlider>
#include <QTabWidget>
#include <QVBoxLayout>

namespace smscope {
namespace {

/// Nine uneven blocks an SM where five fit: a limiter, refills and a tail, all in the first picture.
Scenario firstScenario() {
    return {.launches = {{.name = to_string(Spin{}),
                          .grid = Dim3{1188},
                          .block = {.threads = {128}, .smem_bytes = 44000},
                          .duration_us = 50,
                          .jitter_us = 60}}};
}

QStringList droppedFiles(const QMimeData& data) {
    QStringList files;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) {
            files << url.toLocalFile();
        }
    }
    return files;
}

} // namespace

MainWindow::MainWindow(Preferences::Memory memory) : m_preferences(memory) {
    applyTheme(settings().theme);
    setWindowTitle("smscope");
    setWindowIcon(QIcon(":/icons/smscope.svg"));
    setAcceptDrops(true);
    layOut();
    m_view->restoreState(settings().timeline);
    m_session.setMetric(m_view->options().metric);
    m_knobSide->knobs().showMore(settings().showMoreKnobs);
    if (!restoreGeometry(settings().geometry)) {
        // Wayland does not tell how much of the screen its panels and title bars take.
        const QSize room = screen()->availableSize() - QSize(20, 60);
        resize(usualSize.boundedTo(room));
        if (size() != usualSize && m_preferences.remembers()) {
            setWindowState(Qt::WindowMaximized);
        }
    }
    connect(&m_preferences, &Preferences::changed, this, &MainWindow::applySettings);
    connect(&m_preferences, &Preferences::notSaved, this,
            [this](const QString& why) { tell("The settings were not saved. " + why); });
    connectSession();
    connectFiles();
    applySettings();
    m_view->setFocus();
}

MainWindow::~MainWindow() {
    // The widgets refer to the members, which would otherwise go first; and a job of a host's may refer to
    // any member.
    m_hosts.cancelAll();
    m_actions.reset();
    delete m_inspector;
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete centralWidget();
}

void MainWindow::layOut() {
    m_view = new TimelineView;
    m_view->installEventFilter(this);
    m_knobSide = new KnobSide(m_session);
    m_inspector = new Inspector(m_session, *m_view, m_workers);
    m_targetBar = new TargetBar(m_session, m_hosts);
    m_noticeBar = new NoticeBar;
    m_notices = new RunNotices(m_session, *m_noticeBar);
    m_actions = std::make_unique<WindowActions>(*this);

    m_views = new QTabWidget;
    m_views->setDocumentMode(true);
    m_views->addTab(new LaunchList(m_view), "Launches");
    m_views->addTab(new DurationHistogram(m_view), "Block durations");
    m_views->addTab(new GridMap(m_view), "Grid map");
    QPushButton* hideViews = makeLink("Hide  ");
    m_views->setCornerWidget(hideViews);
    connect(hideViews, &QPushButton::clicked, this,
            [this] { changeSettings([](WindowSettings& settings) { settings.view.clear(); }); });
    connect(m_views, &QTabWidget::currentChanged, this, [this](int index) {
        changeSettings(
            [&](WindowSettings& settings) { settings.view = WindowSettings::viewNames().value(index); });
    });

    auto* picture = new QWidget;
    makeColumn(picture, 0)->addWidget(m_noticeBar);
    static_cast<QVBoxLayout*>(picture->layout())->addWidget(m_view, 1);
    m_activityBar = new ActivityBar(m_workers, picture);
    m_centre = new QSplitter(Qt::Vertical);
    m_centre->addWidget(picture);
    m_centre->addWidget(m_views);
    m_centre->setStretchFactor(0, 1);
    m_columns = new QSplitter;
    m_columns->addWidget(m_knobSide);
    m_columns->addWidget(m_centre);
    m_columns->addWidget(m_inspector);
    m_columns->setStretchFactor(1, 1);
    for (QSplitter* splitter : {m_centre, m_columns}) {
        splitter->setHandleWidth(1);
        splitter->setChildrenCollapsible(false);
    }
    m_columns->setSizes({settings().knobsWidth, 1, settings().summaryWidth});
    m_centre->setSizes({1, settings().viewsHeight});

    auto* top = new QHBoxLayout;
    top->setContentsMargins(14, 4, 14, 6);
    top->addWidget(m_actions->makeButtons());
    top->addWidget(m_targetBar, 1);
    setCentralWidget(new QWidget);
    QVBoxLayout* column = makeColumn(centralWidget(), 0);
    column->addLayout(top);
    column->addWidget(makeRule());
    column->addWidget(m_columns, 1);
}

void MainWindow::connectSession() {
    connect(&m_session, &Session::pictureChanged, this, &MainWindow::showPicture);
    connect(m_notices, &RunNotices::agentInstallAsked, this,
            [this](const QString& via) { installAgentFor(*this, via); });
    connect(&m_inspector->findings(), &FindingsPanel::changeAsked, m_notices, &RunNotices::tryChange);
    connect(m_view, &TimelineView::optionsChanged, this,
            [this] { m_session.setMetric(m_view->options().metric); });
    connect(m_view, &TimelineView::selectionChanged, this, [this] {
        if (const auto launch = m_view->selection().launch; launch && m_session.pictureIsCurrent()) {
            m_session.chooseLaunch(*launch);
        }
    });
    connect(m_inspector, &Inspector::launchChosen, this, [this](size_t launch) {
        m_view->select({.launch = launch});
        m_view->fitSelection();
    });
    connect(m_knobSide, &KnobSide::launchPicked, this, [this](size_t launch) {
        if (m_session.picture() && launch < m_session.picture()->trace().launches.size()) {
            m_view->select({.launch = launch});
        }
    });
    connect(m_activityBar, &ActivityBar::cancelled, this, [this](const QString& what) {
        tell("Cancelled: " + what);
        if (!m_session.picture()) {
            startNewScenario();
        } else if (!m_session.pictureIsCurrent()) {
            post({"The run was cancelled. The picture is from before the last change.", Tone::warning,
                  "Run again", [this] { m_session.runAgain(); }});
        }
    });
}

void MainWindow::connectFiles() {
    connect(&m_documents, &Documents::notice, this, &MainWindow::post);
    connect(&m_documents, &Documents::opened, this, &MainWindow::noteOpened);
    connect(&m_documents, &Documents::baselineOpened, m_inspector, &Inspector::setBaseline);
    connect(&m_documents, &Documents::kernelFileOpened, &m_kernelFiles, &KernelFiles::open);
    connect(&m_documents, &Documents::nothingOpened, this, [this] {
        if (!m_session.picture() && !m_session.hasKnobs()) {
            startNewScenario();
        }
    });
    connect(&m_documents, &Documents::saved, this, [this](const QString& path) {
        tell("Saved " + path);
        changeSettings(
            [&](WindowSettings& settings) { settings.addRecentFile(QFileInfo(path).absoluteFilePath()); });
    });
    connect(&m_documents, &Documents::deviceSaved, this, [this](const QString& path) {
        tell("Saved " + path);
        m_targetBar->reloadDevices();
    });
    connect(&m_kernelFiles, &KernelFiles::notice, this, &MainWindow::post);
    connect(&m_kernelFiles, &KernelFiles::started, this,
            [this](const QString& path) { noteOpened(QFileInfo(path).fileName(), path); });
    connect(&m_kernelFiles, &KernelFiles::remoteTargetsAsked, this, &MainWindow::editRemoteTargets);
    connect(m_targetBar, &TargetBar::remoteTargetsAsked, this, &MainWindow::editRemoteTargets);
    connect(m_knobSide, &KnobSide::kernelEditAsked, &m_kernelFiles, &KernelFiles::editCurrentLaunch);
    connect(m_knobSide, &KnobSide::completeFileAsked, &m_documents, &Documents::complete);
}

void MainWindow::start(const Opening& opening) {
    if (opening.target) {
        m_session.setHome(*opening.target);
    }
    m_hosts.search(m_session.home().via);
    if (!opening.files.isEmpty()) {
        m_documents.open(opening.files, opening.options);
        return;
    }
    const Launch* own = opening.ownLaunch ? &opening.scenario->launches.at(*opening.ownLaunch) : nullptr;
    const bool ownFile = own != nullptr && is_kernel_file(*own);
    if (ownFile && own->args.empty()) {
        startNewScenario();
        m_kernelFiles.setUp(*opening.scenario, *opening.ownLaunch);
    } else if (!opening.scenario ||
               !m_session.start(*opening.scenario, opening.needsItsDevice,
                                ownFile ? QStringList{toQt(kernel_file_of(*own).path)} : QStringList{})) {
        const Notice refusal = m_noticeBar->notice();
        startNewScenario();
        if (!refusal.text.isEmpty()) {
            post(refusal);
        }
    }
}

void MainWindow::startNewScenario() {
    m_session.start(firstScenario(), false);
    noteOpened({}, {});
}

bool MainWindow::idle() const {
    return !m_workers.busy() && !m_inspector->waiting() && !m_knobSide->waiting();
}

void MainWindow::post(const Notice& notice) {
    m_notices->post(notice);
}

void MainWindow::tell(const QString& message) {
    m_activityBar->tell(message);
}

void MainWindow::focusNextPanel() {
    QWidgetList panels{m_knobSide, m_view, m_views, m_inspector};
    const auto focused = std::ranges::find_if(panels, [this](const QWidget* panel) {
        return panel == focusWidget() || panel->isAncestorOf(focusWidget());
    });
    std::rotate(panels.begin(), focused == panels.end() ? panels.begin() : focused + 1, panels.end());
    for (QWidget* panel : std::as_const(panels)) {
        if (const QWidgetList stops = tabStopsIn(panel); !stops.isEmpty()) {
            tabTo(panel == m_view ? panel : stops.front());
            return;
        }
    }
}

void MainWindow::showPicture(bool sameSubject) {
    const TimelinePtr& picture = m_session.picture();
    const size_t launch = m_session.currentLaunch();
    m_view->setTimeline(picture, sameSubject ? TimelineView::Keep::view : TimelineView::Keep::nothing);
    m_awaitsPaint = m_session.pictureIsCurrent();
    // The view keeps its selection by number, which adding or moving a launch changes.
    if (launch != m_view->selection().launch.value_or(0) && launch < picture->trace().launches.size()) {
        m_view->select({.launch = launch});
    }
}

void MainWindow::noteOpened(const QString& title, const QString& path) {
    setWindowTitle(title.isEmpty() ? "smscope" : title + " – smscope");
    if (!path.isEmpty()) {
        changeSettings([&](WindowSettings& settings) { settings.addRecentFile(path); });
    }
}

void MainWindow::editRemoteTargets() {
    const QStringList before = settings().remoteTargets;
    askForRemoteTargets(before, this, [this, before](const QStringList& prefixes) {
        m_preferences.editRemoteTargets(before, prefixes);
        if (!prefixes.isEmpty() && !before.contains(prefixes.back())) {
            m_session.setTarget({Target::Kind::gpu, prefixes.back()});
        }
    });
}

void MainWindow::changeSettings(const std::function<void(WindowSettings&)>& change) {
    m_preferences.change(change);
}

void MainWindow::applySettings() {
    applyTheme(settings().theme);
    m_knobSide->setVisible(settings().showKnobs);
    m_inspector->setVisible(settings().showSummary);
    const auto view = static_cast<int>(WindowSettings::viewNames().indexOf(settings().view));
    const QSignalBlocker quiet(m_views);
    m_views->setCurrentIndex(view);
    m_views->setVisible(view >= 0);
    m_targetBar->setRemoteTargets(settings().remoteTargets);
    Q_EMIT settingsChanged();
}

bool MainWindow::event(QEvent* event) {
    const bool handled = QMainWindow::event(event);
    // A window paints its changed widgets, and flushes them, in this event.
    if (event->type() == QEvent::UpdateRequest && std::exchange(m_awaitsPaint, false)) {
        Q_EMIT picturePainted();
    }
    return handled;
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    // A slider keeps the focus after a drag, and would swallow the keys that zoom and pan.
    if (watched == m_view && event->type() == QEvent::Enter &&
        qobject_cast<QSlider*>(focusWidget()) != nullptr) {
        m_view->setFocus();
    }
    return QMainWindow::eventFilter(watched, event);
}

bool MainWindow::focusNextPrevChild(bool next) {
    return tabByLayout(centralWidget(), next);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    changeSettings([this](WindowSettings& settings) {
        settings.geometry = saveGeometry();
        settings.timeline = m_view->saveState();
        settings.showMoreKnobs = m_knobSide->knobs().showsMore();
        settings.knobsWidth = m_knobSide->isVisible() ? m_knobSide->width() : settings.knobsWidth;
        settings.summaryWidth = m_inspector->isVisible() ? m_inspector->width() : settings.summaryWidth;
        settings.viewsHeight = m_views->isVisible() ? m_views->height() : settings.viewsHeight;
    });
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFiles(*event->mimeData()).isEmpty()) {
        event->acceptProposedAction();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    m_documents.open(droppedFiles(*event->mimeData()));
}

} // namespace smscope
