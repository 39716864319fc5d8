#pragma once

#include <QKeySequence>
#include <QObject>

#include <functional>
#include <vector>

class QAction;
class QMenu;
class QWidget;

namespace smscope {

class MainWindow;

/// The main window's menus and buttons, and what they do.
class WindowActions : public QObject {
public:
    explicit WindowActions(MainWindow& window);
    ~WindowActions() override;

    /// The commonest actions, as a row of buttons.
    QWidget* makeButtons();

private:
    using Condition = std::function<bool()>;

    QAction* add(QMenu* menu, const QString& text, const QKeySequence& key, std::function<void()> act,
                 Condition enabled = {});
    QAction* addToggle(QMenu* menu, const QString& text, const QKeySequence& key,
                       std::function<void(bool)> set, Condition checked, Condition enabled = {});
    void addFileMenu();
    void addEditMenu();
    void addViewMenu();
    void addRunMenu();
    void addHelpMenu();
    void fillExamples();
    void fillRecentFiles(QMenu* menu);
    void refresh();

    void compareFiles();
    void exportFigure();
    void copyPicture();
    [[nodiscard]] QString suggestedName(const QString& extension) const;

    MainWindow& m_window;
    Condition m_hasPicture;
    Condition m_hasKnobs;
    std::vector<std::function<void()>> m_refreshers;
    std::vector<QAction*> m_buttonActions;
    QMenu* m_examples = nullptr;
};

} // namespace smscope
