#include "app/ui/dialogs/record/output_view.h"

#include <QFontDatabase>
#include <QRegularExpression>
#include <QScrollBar>

namespace smscope {

OutputView::OutputView(QWidget* parent) : QPlainTextEdit(parent) {
    setReadOnly(true);
    setMaximumBlockCount(5000);
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    setPlaceholderText("The program's output");
}

void OutputView::appendBytes(std::string_view bytes) {
    static const QRegularExpression escapes("\x1b\\[[0-9;?]*[A-Za-z]");
    static const QRegularExpression pieces("[\r\n]|[^\r\n]+");
    QString text = m_decoder(QByteArrayView(bytes.data(), std::ssize(bytes)));
    const bool following = verticalScrollBar()->value() == verticalScrollBar()->maximum();
    QTextCursor cursor(document());
    cursor.movePosition(QTextCursor::End);
    cursor.beginEditBlock();
    for (auto found = pieces.globalMatch(text.remove(escapes)); found.hasNext();) {
        const QString piece = found.next().captured();
        if (piece != "\r") {
            if (m_lineIsStale && piece != "\n") {
                cursor.movePosition(QTextCursor::StartOfBlock, QTextCursor::KeepAnchor);
            }
            cursor.insertText(piece);
        }
        m_lineIsStale = piece == "\r";
    }
    cursor.endEditBlock();
    if (following) {
        verticalScrollBar()->setValue(verticalScrollBar()->maximum());
    }
}

} // namespace smscope
