#include "app/support/widgets/form_dialog.h"

#include "app/support/text.h"
#include "app/support/widgets/labels.h"
#include "core/base/error.h"

#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QFormLayout>
#include <QPlainTextEdit>
#include <QPushButton>

namespace smscope {

FormDialog::FormDialog(const QString& title, const QString& introduction, const QString& confirmText,
                       QWidget* parent)
    : QDialog(parent), m_form(new QFormLayout), m_problem(makeParagraph({}, Tone::error)) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    setMinimumWidth(520);
    m_problem->setObjectName("problem");
    m_problem->hide();
    m_form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText(confirmText);
    buttons->button(QDialogButtonBox::Ok)->setObjectName("confirm");
    auto* column = new QVBoxLayout(this);
    column->setSpacing(10);
    column->addWidget(makeParagraph(introduction, Tone::muted));
    column->addLayout(m_form, 1);
    column->addWidget(m_problem);
    column->addWidget(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &FormDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &FormDialog::reject);
}

void FormDialog::accept() {
    try {
        submit();
        QDialog::accept();
    } catch (const Error& error) {
        showProblem(messageOf(error));
    }
}

QPlainTextEdit* FormDialog::makeCodeBox(const QString& name, const QString& placeholder) {
    auto* box = new QPlainTextEdit;
    box->setAccessibleName(name);
    box->setPlaceholderText(placeholder);
    box->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    box->setTabChangesFocus(true);
    return box;
}

void FormDialog::showProblem(const QString& message) {
    m_problem->setText(message);
    m_problem->setVisible(!message.isEmpty());
}

} // namespace smscope
