#include "app/ui/dialogs/export/export_dialog.h"

#include "app/paint/canvas/ink.h"
#include "app/paint/figure/save.h"
#include "app/support/settings.h"
#include "app/support/text.h"
#include "app/support/worker.h"
#include "app/ui/dialogs/export/figure_form.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QDir>
#include <QFileDialog>
#include <QGuiApplication>
#include <QLabel>
#include <QMimeData>
#include <QPushButton>
#include <QRegularExpression>
#include <QTimer>

namespace smscope {

/// Shows a figure as large as it fits.
class FigurePreview : public QWidget {
public:
    FigurePreview(QWidget* parent, std::function<void()> resized)
        : QWidget(parent), m_resized(std::move(resized)) {
        setObjectName("preview");
        setAccessibleName(tr("Preview"));
        setMinimumSize(360, 280);
    }

    void setImage(const QImage& image) {
        m_image = image;
        update();
    }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { m_resized(); }

    void paintEvent(QPaintEvent* /*event*/) override {
        if (m_image.isNull()) {
            return;
        }
        QRect place({}, m_image.size().scaled(size() - QSize(2, 2), Qt::KeepAspectRatio));
        place.moveCenter(rect().center());
        QPainter painter(this);
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.setOpacity(isEnabled() ? 1 : 0.3);
        painter.drawImage(place, m_image);
        Ink(painter, defaultFontPixels).frame(place, currentTheme().border);
    }

private:
    std::function<void()> m_resized;
    QImage m_image;
};

namespace {

QString suggestedFileName(const Figure& figure) {
    static const QRegularExpression unsafe(R"([^\w]+)", QRegularExpression::UseUnicodePropertiesOption);
    return titleOf(figure).toLower().left(60).split(unsafe, Qt::SkipEmptyParts).join('-');
}

} // namespace

struct ExportDialog::Parts {
    FigureForm* form = nullptr;
    FigurePreview* preview = nullptr;
    QLabel* status = nullptr;
    QPushButton* save = nullptr;
    QPushButton* copy = nullptr;
    QTimer previewTimer;
    Worker previewing;
    Worker saving;

    void say(const QString& text, bool isError = false) const {
        QPalette palette = status->palette();
        palette.setColor(QPalette::WindowText, isError ? currentTheme().error : currentTheme().mutedText);
        status->setPalette(palette);
        status->setText(text);
    }

    void setUsable(bool usable) const {
        preview->setEnabled(usable);
        save->setEnabled(usable && !saving.busy());
        copy->setEnabled(usable);
    }

    void refreshPreview() {
        const auto refuse = [this](const Error& error) {
            say(plainLines(error.what()), true);
            setUsable(false);
        };
        try {
            const Figure figure = form->figure();
            const QSize room = (preview->size() - QSize(2, 2)) * preview->devicePixelRatio();
            previewing.supersede(
                {{},
                 [figure, room](const Progress& progress) { return renderPreview(figure, room, progress); },
                 [this, figure](const QImage& image) {
                     preview->setImage(image);
                     setUsable(true);
                     if (!saving.busy()) {
                         say(sizeText(figure));
                     }
                 },
                 refuse});
        } catch (const Error& error) {
            previewing.cancelAll();
            refuse(error);
        }
    }

    void askForPath(ExportDialog* dialog, const QString& name) const {
        const QStringList filters{tr("PNG image (*.png)"), tr("SVG image (*.svg)"), tr("PDF (*.pdf)"),
                                  tr("Blocks as CSV (*.csv)"), tr("Chrome trace, for Perfetto (*.json)")};
        const auto suffixOf = [](const QString& filter) { return filter.section("*.", 1).chopped(1); };
        const QVariantMap settings = readSettings(SettingsSection::exportDialog);
        auto* files = new QFileDialog(dialog, tr("Export"), settings.value("folder").toString());
        files->setAttribute(Qt::WA_DeleteOnClose);
        files->setAcceptMode(QFileDialog::AcceptSave);
        files->setNameFilters(filters);
        const QString filter =
            filters.filter("*." + settings.value("format").toString() + ')').value(0, filters.front());
        files->selectNameFilter(filter);
        files->setDefaultSuffix(suffixOf(filter));
        files->selectFile(name + '.' + suffixOf(filter));
        connect(files, &QFileDialog::filterSelected, files,
                [files, suffixOf](const QString& chosen) { files->setDefaultSuffix(suffixOf(chosen)); });
        connect(files, &QFileDialog::fileSelected, dialog, &ExportDialog::saveTo);
        files->open();
    }
};

ExportDialog::ExportDialog(const Scene& view, QList<QStringList> table, QWidget* parent)
    : QDialog(parent), m_parts(std::make_unique<Parts>()) {
    setWindowTitle(tr("Export"));
    Parts& parts = *m_parts;
    parts.form = new FigureForm(view, std::move(table), this);
    parts.form->setFixedWidth(330);
    parts.preview = new FigurePreview(this, [&parts] { parts.previewTimer.start(); });
    parts.status = new QLabel(this);
    parts.status->setObjectName("status");
    parts.status->setTextFormat(Qt::PlainText);
    parts.status->setWordWrap(true);
    parts.status->setMinimumHeight(2 * fontMetrics().lineSpacing());
    auto* buttons = new QDialogButtonBox(this);
    parts.copy = buttons->addButton(tr("&Copy"), QDialogButtonBox::ActionRole);
    parts.copy->setObjectName("copy");
    parts.save = buttons->addButton(tr("S&ave…"), QDialogButtonBox::AcceptRole);
    parts.save->setObjectName("save");
    parts.save->setDefault(true);
    buttons->addButton(tr("Close"), QDialogButtonBox::RejectRole);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(14, 14, 14, 10);
    layout->setHorizontalSpacing(16);
    layout->addWidget(parts.preview, 0, 0);
    layout->addWidget(parts.form, 0, 1, Qt::AlignTop);
    layout->addWidget(parts.status, 1, 0);
    layout->addWidget(buttons, 1, 1);
    layout->setRowStretch(0, 1);
    layout->setColumnStretch(0, 1);
    resize(1180, 560);

    parts.previewTimer.setSingleShot(true);
    parts.previewTimer.setInterval(60);
    connect(&parts.previewTimer, &QTimer::timeout, this, [&parts] { parts.refreshPreview(); });
    connect(parts.form, &FigureForm::changed, this, [&parts] { parts.previewTimer.start(); });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::finished, this, [&parts] { parts.saving.cancelAll(); });
    // The buttons are disabled only once the preview finds a fault, so a click may still meet one.
    const auto withFigure = [this](const std::function<void(const Figure&)>& use) {
        return [this, use] {
            try {
                use(figure());
            } catch (const Error& error) {
                m_parts->say(QString::fromUtf8(error.what()), true);
            }
        };
    };
    connect(parts.save, &QPushButton::clicked, this, withFigure([this](const Figure& figure) {
                m_parts->askForPath(this, suggestedFileName(figure));
            }));
    connect(parts.copy, &QPushButton::clicked, this, withFigure([this](const Figure& figure) {
                m_parts->form->remember();
                copyFigure(figure, this, [this](const QString& error) {
                    m_parts->say(error.isEmpty() ? tr("Copied to the clipboard.") : error, !error.isEmpty());
                });
            }));
}

ExportDialog::~ExportDialog() = default;

Figure ExportDialog::figure() const {
    return m_parts->form->figure();
}

void ExportDialog::saveTo(const QString& path) {
    const auto failed = [this](const Error& error) {
        m_parts->say(plainLines(error.what()), true);
        m_parts->save->setEnabled(true);
    };
    try {
        m_parts->saving.supersede(
            {{},
             [figure = figure(), path](const Progress& progress) {
                 saveExport(figure, path, progress);
                 return QFileInfo(path);
             },
             [this, path](const QFileInfo& file) {
                 m_parts->form->remember();
                 writeSettings(SettingsSection::exportDialog,
                               {{"folder", file.absolutePath()}, {"format", file.suffix().toLower()}});
                 Q_EMIT saved(path);
                 accept();
             },
             failed});
        m_parts->save->setEnabled(false);
        m_parts->say(tr("Writing %1… Close cancels it.").arg(QDir::toNativeSeparators(path)));
    } catch (const Error& error) {
        failed(error);
    }
}

void copyFigure(const Figure& figure, QObject* context, std::function<void(const QString& error)> done) {
    struct Copying : QObject {
        using QObject::QObject;
        Worker job;
    };
    auto* copying = new Copying(context);
    const auto finish = [copying, done = std::move(done)](const QString& error) {
        copying->deleteLater();
        if (done) {
            done(error);
        }
    };
    copying->job.supersede({{},
                            [figure](const Progress& progress) {
                                return std::pair(renderFigure(figure, progress), figureSvg(figure, progress));
                            },
                            [finish](const std::pair<QImage, QByteArray>& pictures) {
                                auto* data = new QMimeData;
                                data->setImageData(pictures.first);
                                data->setData("image/svg+xml", pictures.second);
                                QGuiApplication::clipboard()->setMimeData(data);
                                finish({});
                            },
                            [finish](const Error& error) { finish(plainLines(error.what())); }});
}

} // namespace smscope
