#include "app/ui/window/main_window.h"

#include "app/support/widgets/apply_theme.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/tab_order.h"
#include "app/ui/knobs/knob_side.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "app/ui/window/menus.h"
#include "app/ui/window/target_bar.h"

#include <QDialog>
#include <QDragEnterEvent>
#include <QMimeData>
#include <QPainter>
#include <QSvgRenderer>

namespace smscope {
namespace {

QStringList droppedFiles(const QMimeData& data) {
    QStringList files;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) {
            files << url.toLocalFile();
        }
    }
    return files;
}

/// Drawn here, since QIcon reads SVG only through a plugin that some systems package apart.
QIcon programIcon() {
    QPixmap pixmap(256, 256);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    QSvgRenderer(QStringLiteral(":/icons/smscope.svg")).render(&painter);
    painter.end();
    return pixmap;
}

} // namespace

MainWindow::MainWindow(Preferences::Memory memory) : m_workspace(memory) {
    const auto followTheme = [this] { applyTheme(m_workspace.preferences.settings().theme); };
    followTheme();
    showTitle({});
    setWindowIcon(programIcon());
    setAcceptDrops(true);
    layOut();
    restorePlace();
    view().setFocus();

    connect(&m_workspace.preferences, &Preferences::changed, this, followTheme);
    connect(&m_workspace, &Workspace::titleChanged, this, &MainWindow::showTitle);
    connect(&session(), &Session::pictureChanged, this,
            [this] { m_awaitsPaint = session().pictureIsCurrent(); });
    connect(m_targetBar, &TargetBar::remoteTargetsAsked, &m_dialogs, &DialogOpener::openRemoteTargets);
}

MainWindow::~MainWindow() {
    // The widgets refer to the workspace, which as a member would otherwise go first.
    m_menus.reset();
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete centralWidget();
}

void MainWindow::layOut() {
    m_panes = new Panes(m_workspace);
    m_targetBar = new TargetBar(m_workspace);
    m_menus = std::make_unique<Menus>(*this, m_workspace, *m_panes, m_dialogs);
    auto* top = new QHBoxLayout;
    top->setContentsMargins(14, 4, 14, 6);
    top->setSpacing(12);
    top->addWidget(m_menus->makeButtons());
    top->addWidget(m_targetBar, 1);
    setCentralWidget(new QWidget);
    QVBoxLayout* column = makeColumn(centralWidget(), 0);
    column->addLayout(top);
    column->addWidget(makeRule());
    column->addWidget(m_panes, 1);
}

void MainWindow::restorePlace() {
    const Preferences& preferences = m_workspace.preferences;
    if (restoreGeometry(preferences.settings().geometry)) {
        return;
    }
    resize(usualSize.boundedTo(roomOnScreen(*this)));
    if (size() != usualSize && preferences.remembers()) {
        setWindowState(Qt::WindowMaximized);
    }
}

void MainWindow::showTitle(const QString& title) {
    setWindowTitle(title.isEmpty() ? "smscope" : title + " – smscope");
}

bool MainWindow::idle() const {
    return m_workspace.idle() && !knobSide().waiting();
}

bool MainWindow::event(QEvent* event) {
    const bool handled = QMainWindow::event(event);
    // A window paints its changed widgets, and flushes them, in this event.
    if (event->type() == QEvent::UpdateRequest && std::exchange(m_awaitsPaint, false)) {
        Q_EMIT picturePainted();
    }
    if (event->type() == QEvent::WindowStateChange && m_panes != nullptr) {
        m_panes->setLecturing(isFullScreen());
    }
    return handled;
}

bool MainWindow::focusNextPrevChild(bool next) {
    return tabByLayout(centralWidget(), next);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    m_workspace.preferences.change([this](WindowSettings& settings) {
        settings.geometry = saveGeometry();
        m_panes->saveLook(settings);
    });
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFiles(*event->mimeData()).isEmpty()) {
        event->acceptProposedAction();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    m_workspace.documents.open(droppedFiles(*event->mimeData()));
}

} // namespace smscope
