#pragma once

#include "core/protocol/record_options.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;

namespace smscope {

/// The options of `smscope record` as fields, which start as they were last remembered.
class RecordForm : public QWidget {
public:
    RecordForm(const QStringList& remoteTargets, const QString& via, QWidget* parent = nullptr);

    /// Fails with a usage error that says what is wrong.
    [[nodiscard]] RecordOptions options() const;
    [[nodiscard]] std::string via() const;
    void remember() const;

private:
    /// A field's object name is its flag.
    QLineEdit* addField(const char* flag, const QString& placeholder);
    QCheckBox* addSwitch(const char* flag, const QString& text);
    void addDetailRow(QFormLayout& layout);
    QComboBox* makeRecorderChoice();
    QWidget* folderRow();

    QComboBox* m_machine;
    QLineEdit* m_command;
    QLineEdit* m_environment;
    QComboBox* m_detail = nullptr;
    QComboBox* m_recorder = nullptr;
    std::vector<QLineEdit*> m_fields;
    std::vector<QCheckBox*> m_switches;
};

} // namespace smscope
