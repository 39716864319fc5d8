#pragma once

#include "app/paint/scene/option_names.h"

#include <QObject>
#include <QPointF>

class QAction;
class QMenu;
class QWidget;

namespace smscope {

class TimelineChart;

/// Every command of the chart, with its key. The menus and the list of keys are made from these.
class ViewActions : public QObject {
public:
    /// `find` puts the focus in the find field.
    ViewActions(TimelineChart* chart, const std::function<void()>& find);

    /// A menu of exclusive choices, and the label of the one chosen.
    struct Choice {
        QMenu* menu = nullptr;
        QString shortTitle;
        std::function<QString()> current;
    };
    [[nodiscard]] const std::vector<Choice>& choices() const { return m_choices; }
    void populateMenu(QMenu* menu) const;
    void showKeys() const;

private:
    QAction* add(const QString& text, const QList<QKeySequence>& keys, const std::function<void()>& run);
    /// A menu of an option's values, and a key that steps through those that are `possible`.
    template <typename Value, size_t count>
    void addChoice(const QString& title, const QString& shortTitle, Qt::Key key,
                   const std::array<Named<Value>, count>& names, Value ViewOptions::* option,
                   std::function<bool(std::type_identity_t<Value>)> possible);
    void addMovements();
    void addChoices();
    void addPanels();
    /// The pointer, or else the selected block, or else the middle of the view.
    [[nodiscard]] QPointF pointOfInterest() const;
    void zoom(double factor) const;
    void toggleTimeCursor() const;
    [[nodiscard]] QString inVendorsWords(const char* label) const;

    TimelineChart& m_chart;
    QList<QAction*> m_withKeys;
    QList<QAction*> m_inMenu; ///< Null for a separator.
    std::vector<Choice> m_choices;
};

} // namespace smscope
