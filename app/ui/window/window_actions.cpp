#include "app/ui/window/window_actions.h"

#include "app/model/built_ins.h"
#include "app/support/text.h"
#include "app/ui/dialogs/export/export_dialog.h"
#include "app/ui/dialogs/file_dialogs.h"
#include "app/ui/inspector/inspector.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "app/ui/window/activity_bar.h"
#include "app/ui/window/main_window.h"
#include "app/ui/window/window_tools.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/device/catalogue.h"

#include <QActionGroup>
#include <QClipboard>
#include <QDir>
#include <QGuiApplication>
#include <QHBoxLayout>
#include <QMenuBar>
#include <QMessageBox>
#include <QRegularExpression>

namespace smscope {
namespace {

QString openableFiles() {
    return toQt(fmt::format("Traces, scenarios, kernels and logs (*.smtrace *.json *.gz *.csv *.tsv *.sqlite "
                            "*{} *.txt *.log);;All files (*)",
                            join(kernel_file_suffixes(), " *")));
}

} // namespace

WindowActions::WindowActions(MainWindow& window)
    : m_window(window), m_hasPicture([&window] { return window.session().picture() != nullptr; }),
      m_hasKnobs([&window] { return window.session().hasKnobs(); }) {
    addFileMenu();
    addEditMenu();
    addViewMenu();
    addRunMenu();
    m_examples = window.menuBar()->addMenu("E&xamples");
    m_examples->setToolTipsVisible(true);
    connect(m_examples, &QMenu::aboutToShow, this, &WindowActions::fillExamples);
    addHelpMenu();
    connect(&window.session(), &Session::setupChanged, this, &WindowActions::refresh);
    connect(&window.session(), &Session::pictureChanged, this, &WindowActions::refresh);
    connect(&window.inspector(), &Inspector::referenceChanged, this, &WindowActions::refresh);
    connect(&window, &MainWindow::settingsChanged, this, &WindowActions::refresh);
}

WindowActions::~WindowActions() = default;

QAction* WindowActions::add(QMenu* menu, const QString& text, const QKeySequence& key,
                            std::function<void()> act, Condition enabled) {
    QAction* action = menu->addAction(text, key);
    connect(action, &QAction::triggered, this, std::move(act));
    if (enabled) {
        m_refreshers.emplace_back([action, enabled = std::move(enabled)] { action->setEnabled(enabled()); });
    }
    return action;
}

QAction* WindowActions::addToggle(QMenu* menu, const QString& text, const QKeySequence& key,
                                  std::function<void(bool)> set, Condition checked, Condition enabled) {
    QAction* action =
        add(menu, text, key, [set = std::move(set), checked] { set(!checked()); }, std::move(enabled));
    action->setCheckable(true);
    m_refreshers.emplace_back([action, checked = std::move(checked)] { action->setChecked(checked()); });
    return action;
}

void WindowActions::refresh() {
    for (const auto& refresher : m_refreshers) {
        refresher();
    }
}

QWidget* WindowActions::makeButtons() {
    auto* row = new QWidget;
    auto* line = new QHBoxLayout(row);
    line->setContentsMargins({});
    for (QAction* action : m_buttonActions) {
        auto* button = new QPushButton(action->iconText());
        button->setFocusPolicy(Qt::TabFocus);
        button->setCheckable(action->isCheckable());
        button->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
        connect(button, &QPushButton::clicked, action, &QAction::trigger);
        connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
        connect(action, &QAction::toggled, button, &QPushButton::setChecked);
        line->addWidget(button);
    }
    auto* examples = new QPushButton("Examples");
    examples->setFocusPolicy(Qt::TabFocus);
    examples->setMenu(m_examples);
    line->insertWidget(1, examples);
    return row;
}

void WindowActions::addFileMenu() {
    Documents& documents = m_window.documents();
    QMenu* menu = m_window.menuBar()->addMenu("&File");
    add(menu, "&New scenario", QKeySequence::New, [this] { m_window.startNewScenario(); });
    QAction* open = add(menu, "&Open…", QKeySequence::Open, [&] {
        askForFiles(&m_window, "Open", openableFiles(),
                    [&](const QStringList& paths) { documents.open(paths); });
    });
    open->setIconText("Open");
    add(menu, "Open a &folder of logs…", {}, [&] {
        askForFolder(&m_window, "Open a folder", [&](const QString& path) { documents.open({path}); });
    });
    QMenu* recent = menu->addMenu("Open &recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentFiles(recent); });
    m_refreshers.emplace_back(
        [this, recent] { recent->setEnabled(!m_window.settings().recentFiles.isEmpty()); });
    add(menu, "&Compare two files…", {}, [this] { compareFiles(); });
    add(
        menu, "&Give this file's device, units or shapes…", {}, [&] { documents.complete(); },
        [&] { return documents.canComplete(); });
    menu->addSeparator();
    add(
        menu, "&Save trace…", QKeySequence::Save,
        [&] {
            askWhereToSave(&m_window, "Save the trace", suggestedName("smtrace"),
                           [&](const QString& path) { documents.saveTrace(path); });
        },
        m_hasPicture);
    add(
        menu, "Save sce&nario…", Qt::CTRL | Qt::SHIFT | Qt::Key_S,
        [&] {
            askWhereToSave(&m_window, "Save the scenario", suggestedName("json"),
                           [&](const QString& path) { documents.saveScenario(path); });
        },
        m_hasKnobs);
    m_buttonActions = {open,
                       add(menu, "&Export…", Qt::CTRL | Qt::Key_E, [this] { exportFigure(); }, m_hasPicture)};
    menu->addSeparator();
    add(menu, "&Quit", Qt::CTRL | Qt::Key_Q, [this] { m_window.close(); });
}

void WindowActions::addEditMenu() {
    Session& session = m_window.session();
    QMenu* menu = m_window.menuBar()->addMenu("&Edit");
    add(menu, "&Undo", QKeySequence::Undo, [&] { session.undo(); }, [&] { return session.canUndo(); });
    add(
        menu, "&Redo", {}, [&] { session.redo(); }, [&] { return session.canRedo(); })
        ->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    menu->addSeparator();
    add(menu, "&Copy picture", Qt::CTRL | Qt::SHIFT | Qt::Key_C, [this] { copyPicture(); }, m_hasPicture);
    add(menu, "&Paste compiler output…", QKeySequence::Paste, [this] {
        const QString text = QGuiApplication::clipboard()->text();
        m_window.documents().fillKnobsFrom(looks_like_compiler_output(text.toStdString()) ? text : QString());
    });
    add(
        menu, "&Kernel, arguments and knobs…", Qt::CTRL | Qt::Key_K,
        [this] { m_window.kernelFiles().editCurrentLaunch(); },
        [&] {
            return session.hasKnobs() && is_kernel_file(session.scenario().launches[session.currentLaunch()]);
        });
}

void WindowActions::addViewMenu() {
    QMenu* menu = m_window.menuBar()->addMenu("&View");
    m_window.view().populateMenu(menu);
    menu->addSeparator();
    const auto addPanel = [&](const QString& text, const QKeySequence& key, bool WindowSettings::* shown) {
        addToggle(
            menu, text, key,
            [this, shown](bool on) {
                m_window.changeSettings([&](WindowSettings& settings) { settings.*shown = on; });
            },
            [this, shown] { return m_window.settings().*shown; });
    };
    addPanel("Knobs", Qt::CTRL | Qt::Key_1, &WindowSettings::showKnobs);
    addPanel("Summary and findings", Qt::CTRL | Qt::Key_2, &WindowSettings::showSummary);
    const QStringList views{"List of launches", "Block durations", "Grid map"};
    for (int i = 0; i < views.size(); ++i) {
        const QString name = WindowSettings::viewNames()[i];
        addToggle(
            menu, views[i], QKeySequence(QString("Ctrl+%1").arg(3 + i)),
            [this, name](bool on) {
                m_window.changeSettings(
                    [&](WindowSettings& settings) { settings.view = on ? name : QString(); });
            },
            [this, name] { return m_window.settings().view == name; });
    }
    add(menu, "Go to the next panel", Qt::Key_F6, [this] { m_window.focusNextPanel(); });
    menu->addSeparator();
    QMenu* themes = menu->addMenu("Theme");
    auto* group = new QActionGroup(themes);
    for (const auto& [text, choice] : {std::pair{"&System", ThemeChoice::system},
                                       {"&Light", ThemeChoice::light},
                                       {"&Dark", ThemeChoice::dark}}) {
        group->addAction(addToggle(
            themes, text, {},
            [this, theme = choice](bool) {
                m_window.changeSettings([&](WindowSettings& settings) { settings.theme = theme; });
            },
            [this, theme = choice] { return m_window.settings().theme == theme; }));
    }
}

void WindowActions::addRunMenu() {
    Session& session = m_window.session();
    Inspector& inspector = m_window.inspector();
    QMenu* menu = m_window.menuBar()->addMenu("&Run");
    add(menu, "Run &again", Qt::Key_F5, [&] { session.runAgain(); }, m_hasKnobs);
    add(menu, "&Cancel", Qt::CTRL | Qt::Key_Period, [this] { m_window.activityBar().cancel(); });
    menu->addSeparator();
    QAction* sweep =
        add(menu, "&Sweep…", Qt::CTRL | Qt::Key_G, [this] { openSweepDialog(m_window); }, m_hasKnobs);
    QAction* record =
        add(menu, "&Record a program…", Qt::CTRL | Qt::Key_R, [this] { openRecordDialog(m_window); });
    record->setIconText("Record…");
    menu->addSeparator();
    QAction* pin = addToggle(
        menu, "Pin as &baseline", Qt::CTRL | Qt::Key_B,
        [&](bool on) { inspector.setBaseline(on ? session.picture() : nullptr); },
        [&] { return inspector.hasBaseline(); }, m_hasPicture);
    QAction* predict = addToggle(
        menu, "Overlay the &prediction", Qt::CTRL | Qt::Key_P,
        [&](bool on) { inspector.setShowsPrediction(on); }, [&] { return inspector.showsPrediction(); },
        [&] {
            return inspector.showsPrediction() ||
                   (session.picture() && session.picture()->source() != Source::simulated);
        });
    predict->setIconText("Prediction");
    m_buttonActions.insert(m_buttonActions.end() - 1, {record, sweep, pin, predict});
    add(
        menu, "&What if: replay the measured durations", {},
        [&] { session.setTarget({Target::Kind::whatIf}); },
        [&] { return session.canReplay() && session.target().kind != Target::Kind::whatIf; });
    menu->addSeparator();
    add(menu, "Remote &GPUs…", {}, [this] { m_window.editRemoteTargets(); });
    add(
        menu, "&Load a device file…", {},
        [&] {
            askForFiles(&m_window, "Load a device", "Devices (*.json)",
                        [&](const QStringList& paths) { session.setDevice(paths.value(0).toStdString()); });
        },
        m_hasKnobs);
    const auto saveDevice = [this] {
        // Devices in this folder join the catalogue.
        const QDir folder(user_device_directory());
        folder.mkpath(".");
        askWhereToSave(&m_window, "Save the GPU as a device", folder.absoluteFilePath("my-gpu.json"),
                       [this](const QString& path) { m_window.documents().saveGpuAsDevice(path); });
    };
    add(menu, "Save this GPU as a &device…", {}, saveDevice, [&] { return session.target().isGpu(); });
}

void WindowActions::addHelpMenu() {
    QMenu* menu = m_window.menuBar()->addMenu("&Help");
    add(menu, "&Keys of the timeline", Qt::Key_F1, [this] { m_window.view().showKeys(); });
    add(menu, "&About smscope", {}, [this] {
        QMessageBox::about(
            &m_window, "About smscope",
            "smscope " + toQt(version()) +
                "\n\nShows which GPU thread block ran on which SM, and when.\n\nThe source is under the MIT "
                "licence. This program links Qt Charts, and so falls under GPL-3.0.");
    });
}

void WindowActions::fillExamples() {
    if (!m_examples->isEmpty()) {
        return;
    }
    const auto addHeading = [this](const QString& text) {
        m_examples->addSeparator();
        QAction* heading = m_examples->addAction(text);
        heading->setEnabled(false);
        heading->setFont(uiFont(defaultFontPixels, QFont::DemiBold));
    };
    const auto addEntry = [this](QMenu* menu, const Example& entry) {
        add(menu, menuText(entry.title), {}, [this, path = entry.path] {
            m_window.documents().open({path});
        })->setToolTip(plainToolTip(entry.description));
    };
    addHeading("Questions, with a knob to try");
    for (const Example& entry : builtInExamples()) {
        addEntry(m_examples, entry);
    }
    addHeading("Recordings from real GPUs");
    QMenu* measuredExamples = m_examples->addMenu("The questions above, measured");
    for (const Example& entry : builtInRecordings()) {
        addEntry(entry.path.contains("/example-") ? measuredExamples : m_examples, entry);
    }
}

void WindowActions::fillRecentFiles(QMenu* menu) {
    menu->clear();
    for (const QString& path : m_window.settings().recentFiles) {
        add(menu, menuText(QDir::toNativeSeparators(path)), {},
            [this, path] { m_window.documents().open({path}); });
    }
    menu->addSeparator();
    add(menu, "Clear the list", {},
        [this] { m_window.changeSettings([](WindowSettings& settings) { settings.recentFiles.clear(); }); });
}

void WindowActions::compareFiles() {
    askForFiles(&m_window, "Choose the baseline, or both files", openableFiles(),
                [this](const QStringList& first) {
                    if (first.size() > 1) {
                        m_window.documents().compare(first[0], first[1]);
                        return;
                    }
                    askForFiles(&m_window, "Choose the file to compare with it", openableFiles(),
                                [this, first](const QStringList& second) {
                                    m_window.documents().compare(first.value(0), second.value(0));
                                });
                });
}

void WindowActions::exportFigure() {
    auto* dialog = new ExportDialog(m_window.view().scene(), m_window.inspector().changes(), &m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &ExportDialog::saved, this,
            [this](const QString& path) { m_window.tell("Saved " + path); });
    dialog->open();
}

void WindowActions::copyPicture() {
    Figure figure = figureOfView(m_window.view().scene());
    figure.table = m_window.inspector().changes();
    copyFigure(figure, this, [this](const QString& error) {
        if (error.isEmpty()) {
            m_window.tell("The picture is on the clipboard.");
        } else {
            m_window.post({error});
        }
    });
}

QString WindowActions::suggestedName(const QString& extension) const {
    static const QRegularExpression unsafe(R"([^\w-]+)");
    const std::vector<Launch>& launches = m_window.session().scenario().launches;
    return (launches.size() == 1 ? toQt(launches[0].name).replace(unsafe, "_").left(60) : "smscope") + '.' +
           extension;
}

} // namespace smscope
