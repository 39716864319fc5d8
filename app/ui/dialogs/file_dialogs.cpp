#include "app/ui/dialogs/file_dialogs.h"

#include <QFileDialog>

namespace smscope {
namespace {

QFileDialog* makeFileDialog(QWidget* parent, const QString& title, const QString& filter,
                            std::function<void(const QStringList&)> chosen) {
    auto* dialog = new QFileDialog(parent, title, {}, filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QDialog::accepted, parent,
                     [dialog, chosen = std::move(chosen)] { chosen(dialog->selectedFiles()); });
    return dialog;
}

} // namespace

void askForFiles(QWidget* parent, const QString& title, const QString& filter,
                 std::function<void(const QStringList&)> chosen) {
    QFileDialog* dialog = makeFileDialog(parent, title, filter, std::move(chosen));
    dialog->setFileMode(QFileDialog::ExistingFiles);
    dialog->open();
}

void askForFolder(QWidget* parent, const QString& title, std::function<void(const QString&)> chosen) {
    QFileDialog* dialog =
        makeFileDialog(parent, title, {},
                       [chosen = std::move(chosen)](const QStringList& paths) { chosen(paths.value(0)); });
    dialog->setFileMode(QFileDialog::Directory);
    dialog->open();
}

void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestion,
                    std::function<void(const QString&)> chosen) {
    const QFileInfo file(suggestion);
    QFileDialog* dialog =
        makeFileDialog(parent, title, "*." + file.suffix(),
                       [chosen = std::move(chosen)](const QStringList& paths) { chosen(paths.value(0)); });
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(file.suffix());
    if (file.isAbsolute()) {
        dialog->setDirectory(file.dir());
    }
    dialog->selectFile(file.fileName());
    dialog->open();
}

} // namespace smscope
