#pragma once

#include <QStringList>

#include <functional>

class QWidget;

namespace smscope {

// Each opens over `parent` and returns at once; `chosen` is called if the user confirms.

void askForFiles(QWidget* parent, const QString& title, const QString& filter,
                 std::function<void(const QStringList&)> chosen);
void askForFolder(QWidget* parent, const QString& title, std::function<void(const QString&)> chosen);
/// A name without an extension gets that of `suggestion`.
void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestion,
                    std::function<void(const QString&)> chosen);

} // namespace smscope
