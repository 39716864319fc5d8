#pragma once

#include "app/model/documents.h"
#include "app/model/preferences.h"
#include "app/support/workers.h"
#include "app/ui/window/kernel_files.h"

#include <QMainWindow>

class QSplitter;
class QTabWidget;

namespace smscope {

class ActivityBar;
class Inspector;
class KnobSide;
class RunNotices;
class TargetBar;
class TimelineView;
class WindowActions;

/// Knobs on the left, the picture in the middle, and what it means on the right.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// What the command line asks for.
    struct Opening {
        QStringList files;
        OpenOptions options;
        std::optional<Scenario> scenario; ///< In place of `files`.
        bool needsItsDevice = false;      ///< See Session::start().
        std::optional<size_t> ownLaunch;  ///< Its workload was named by the user, and not by a file.
        std::optional<Target> target;     ///< Empty for this machine's GPU if it has one.
    };

    static constexpr QSize usualSize{1500, 940};

    explicit MainWindow(Preferences::Memory memory = Preferences::Memory::forgetful);
    ~MainWindow() override;

    /// Shows what `opening` names or else a first picture, and looks for the GPU meanwhile.
    void start(const Opening& opening);
    /// False while anything is being worked out in the background.
    [[nodiscard]] bool idle() const;

    [[nodiscard]] Session& session() { return m_session; }
    [[nodiscard]] GpuHosts& hosts() { return m_hosts; }
    [[nodiscard]] Documents& documents() { return m_documents; }
    [[nodiscard]] KernelFiles& kernelFiles() { return m_kernelFiles; }
    [[nodiscard]] TimelineView& view() const { return *m_view; }
    [[nodiscard]] KnobSide& knobSide() const { return *m_knobSide; }
    [[nodiscard]] Inspector& inspector() const { return *m_inspector; }
    [[nodiscard]] TargetBar& targetBar() const { return *m_targetBar; }
    [[nodiscard]] NoticeBar& noticeBar() const { return *m_noticeBar; }
    [[nodiscard]] ActivityBar& activityBar() const { return *m_activityBar; }

    [[nodiscard]] const WindowSettings& settings() const { return m_preferences.settings(); }
    /// Applies the changed settings, and remembers them.
    void changeSettings(const std::function<void(WindowSettings&)>& change);
    void post(const Notice& notice);
    /// Shows a passing message.
    void tell(const QString& message);
    void focusNextPanel();
    void editRemoteTargets();
    /// Starts over with the first picture.
    void startNewScenario();

Q_SIGNALS:
    /// The picture that the knobs ask for is on screen.
    void picturePainted();
    void settingsChanged();

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOut();
    void connectSession();
    void connectFiles();
    void showPicture(bool sameSubject);
    void noteOpened(const QString& title, const QString& path);
    void applySettings();

    Preferences m_preferences;
    Workers m_workers;
    GpuHosts m_hosts{m_workers};
    Session m_session{m_workers, m_hosts};
    Documents m_documents{m_session, m_hosts, m_workers, this};
    KernelFiles m_kernelFiles{m_session, m_hosts, this};

    TimelineView* m_view = nullptr;
    KnobSide* m_knobSide = nullptr;
    Inspector* m_inspector = nullptr;
    TargetBar* m_targetBar = nullptr;
    NoticeBar* m_noticeBar = nullptr;
    RunNotices* m_notices = nullptr;
    ActivityBar* m_activityBar = nullptr;
    QSplitter* m_columns = nullptr;
    QSplitter* m_centre = nullptr;
    QTabWidget* m_views = nullptr;
    std::unique_ptr<WindowActions> m_actions;

    bool m_awaitsPaint = false;
};

} // namespace smscope
