#include "app/ui/dialogs/reading_dialogs.h"

#include "app/model/examples.h"
#include "app/support/text.h"
#include "app/support/theme/theme.h"
#include "app/support/widgets/layouts.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QTextBrowser>
#include <QTextTable>

namespace smscope {
namespace {

/// Qt sets Markdown with no space between paragraphs, and with heavy frames in tables.
void spaceOutPage(QTextDocument& page) {
    QTextCursor edits(&page);
    edits.beginEditBlock();
    for (QTextBlock block = page.begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        QTextBlockFormat format = block.blockFormat();
        if (cursor.currentTable() == nullptr && !format.hasProperty(QTextFormat::BlockCodeLanguage)) {
            format.setTopMargin(format.headingLevel() > 0 ? 18 : 8);
            format.setBottomMargin(8);
            cursor.setBlockFormat(format);
        }
    }
    const QList<QTextFrame*> frames = page.rootFrame()->childFrames();
    for (QTextFrame* frame : frames) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorderCollapse(true);
            format.setBorderBrush(currentTheme().border);
            format.setCellPadding(5);
            table->setFormat(format);
        }
    }
    edits.endEditBlock();
}

class ManualBrowser : public QTextBrowser {
protected:
    /// The pages ship without their pictures.
    QVariant loadResource(int type, const QUrl& name) override {
        static const QRegularExpression picture(R"(!\[[^\]]*\]\([^)]*\))");
        const QString page =
            QString::fromUtf8(QTextBrowser::loadResource(type, name).toByteArray()).remove(picture);
        return page.isEmpty() ? "That file is in smscope's source, and not in this manual." : page;
    }
};

/// Returns its row of buttons.
QDialogButtonBox* showReadingDialog(const QString& title, QWidget* text, QWidget* parent) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* column = new QVBoxLayout(dialog);
    column->addWidget(text);
    column->addWidget(buttons);
    dialog->resize(QSize(940, 760).boundedTo(roomOnScreen(*dialog)));
    dialog->show();
    return buttons;
}

} // namespace

void showManual(QWidget* parent) {
    auto* browser = new ManualBrowser;
    browser->setObjectName("manual");
    browser->setOpenExternalLinks(true);
    browser->document()->setDocumentMargin(16);
    QObject::connect(browser, &QTextBrowser::sourceChanged, browser,
                     [browser] { spaceOutPage(*browser->document()); });
    browser->setSource(QUrl("qrc:/manual/docs/window.md"));
    QDialogButtonBox* buttons = showReadingDialog("Manual", browser, parent);
    QObject::connect(buttons->addButton("Back", QDialogButtonBox::ResetRole), &QPushButton::clicked, browser,
                     &QTextBrowser::backward);
    QObject::connect(buttons->addButton("Contents", QDialogButtonBox::ResetRole), &QPushButton::clicked,
                     browser, [browser] { browser->setSource(QUrl("qrc:/manual/README.md")); });
}

void showKernelSource(const BuiltIn& workload, QWidget* parent) {
    auto* text = new QPlainTextEdit(builtInSource(workload));
    text->setObjectName("kernelSource");
    text->setReadOnly(true);
    text->setLineWrapMode(QPlainTextEdit::NoWrap);
    text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    showReadingDialog("Source of " + toQt(workload.name), text, parent);
}

} // namespace smscope
