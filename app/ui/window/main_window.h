#pragma once

#include "app/model/workspace.h"
#include "app/ui/window/dialog_opener.h"
#include "app/ui/window/panes.h"

#include <QMainWindow>

namespace smscope {

class Menus;
class TargetBar;

/// The window of one Workspace: its menus and target, over its Panes.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    static constexpr QSize usualSize{1500, 940};

    explicit MainWindow(Preferences::Memory memory = Preferences::Memory::forgetful);
    ~MainWindow() override;

    /// See Workspace::start().
    void start(const Opening& opening) { m_workspace.start(opening); }
    /// False while anything is being worked out, or waits to be shown.
    [[nodiscard]] bool idle() const;

    [[nodiscard]] Workspace& workspace() { return m_workspace; }
    [[nodiscard]] Session& session() { return m_workspace.session; }
    [[nodiscard]] Panes& panes() const { return *m_panes; }
    [[nodiscard]] TimelineView& view() const { return m_panes->view(); }
    [[nodiscard]] KnobSide& knobSide() const { return m_panes->knobSide(); }
    [[nodiscard]] TargetBar& targetBar() const { return *m_targetBar; }

Q_SIGNALS:
    /// The picture that the knobs ask for is on screen.
    void picturePainted();

protected:
    bool event(QEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOut();
    void restorePlace();
    void showTitle(const QString& title);

    Workspace m_workspace;
    DialogOpener m_dialogs{m_workspace, *this};
    Panes* m_panes = nullptr;
    TargetBar* m_targetBar = nullptr;
    std::unique_ptr<Menus> m_menus;
    bool m_awaitsPaint = false;
};

} // namespace smscope
