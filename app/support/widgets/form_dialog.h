#pragma once

#include <QDialog>

class QFormLayout;
class QLabel;
class QPlainTextEdit;

namespace smscope {

/// A dialog of an introduction, a form, a line for errors and two buttons. It deletes itself when closed.
class FormDialog : public QDialog {
public:
    FormDialog(const QString& title, const QString& introduction, const QString& confirmText,
               QWidget* parent);

    /// Closes only if submit() does not throw Error, whose message is shown otherwise.
    void accept() override;

protected:
    virtual void submit() = 0;
    /// A box for text of several lines, in a fixed-width font.
    static QPlainTextEdit* makeCodeBox(const QString& name, const QString& placeholder);
    void showProblem(const QString& message);
    [[nodiscard]] QFormLayout* form() const { return m_form; }

private:
    QFormLayout* m_form;
    QLabel* m_problem;
};

} // namespace smscope
