#include "app/ui/inspector/program_panel.h"

#include "app/paint/scene/labels.h"
#include "app/support/text.h"
#include "app/support/theme/theme.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/link_button.h"
#include "app/ui/inspector/part_chooser.h"
#include "core/base/units.h"

#include <QPainter>
#include <QVBoxLayout>

namespace smscope {
namespace {

/// One bar cut into the parts of a TimeSplit, over their legend.
class TimeSplitBar : public QWidget {
public:
    TimeSplitBar(const TimeSplit& split, const Words& words, TimeUnit unit) {
        const QString about = split.estimated ? "≈ " : "";
        const auto add = [&](const QString& name, double ticks, QColor Theme::* color,
                             const QString& prefix) {
            const double share = ticks / double(std::max<Ticks>(1, split.elapsed));
            m_parts.push_back({name, prefix + toQt(format_ticks(ticks, unit)), share, color});
            setAccessibleName(accessibleName() + name + ' ' + toQt(format_percent(share)) + ". ");
        };
        add("Idle GPU", split.idle_gpu, &Theme::neutral, {});
        add("Empty " + toQt(words.sm) + 's', split.empty_sms, &Theme::warning, about);
        add("Busy " + toQt(words.sm) + 's', split.busy_sms, &Theme::accent, about);
        if (split.unknown > 0) {
            add("Blocks unknown", split.unknown, &Theme::mutedText, {});
        }
        setObjectName("timeSplit");
        QStringList caveats;
        if (split.estimated) {
            caveats << "Figures with ≈ rest on estimated blocks.";
        }
        if (split.idle_by_recorder > 0) {
            const QString recorders = toQt(format_ticks(double(split.idle_by_recorder), unit));
            caveats << QString("Of the idle time, %1 may be the recorder's.").arg(recorders);
        }
        setToolTip(caveats.join('\n'));
        setFixedHeight(lineHeight * (1 + static_cast<int>(m_parts.size())));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = currentTheme();
        QPainter painter(this);
        const int shareWidth = fontMetrics().horizontalAdvance("100%") + 10;
        QRect line(16, lineHeight, width() - 16, lineHeight);
        double x = 0;
        for (const Part& part : m_parts) {
            painter.fillRect(QRectF(x, 2, part.share * width(), 12), theme.*part.color);
            x += part.share * width();
            painter.fillRect(0, line.top() + 5, 10, 10, theme.*part.color);
            painter.setPen(theme.mutedText);
            painter.drawText(line, Qt::AlignVCenter, part.name);
            painter.setPen(theme.text);
            painter.drawText(line.adjusted(0, 0, -shareWidth, 0), Qt::AlignVCenter | Qt::AlignRight,
                             part.time);
            painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight, toQt(format_percent(part.share)));
            line.translate(0, lineHeight);
        }
    }

private:
    struct Part {
        QString name;
        QString time;
        double share;
        QColor Theme::* color;
    };
    static constexpr int lineHeight = 20;
    std::vector<Part> m_parts;
};

} // namespace

ProgramPanel::ProgramPanel(PartChooser* chooser) : m_splits(new QVBoxLayout), m_moreSplits(makeLink({})) {
    QVBoxLayout* column = makeColumn(this, 6);
    column->addWidget(makeLabel("Where the time went", Tone::heading));
    column->addWidget(chooser);
    column->addLayout(m_splits);
    column->addWidget(m_moreSplits);
    connect(m_moreSplits, &QPushButton::clicked, this, &ProgramPanel::showMoreSplits);
}

void ProgramPanel::setSplits(std::shared_ptr<const Trace> trace, std::vector<TimeSplit> splits) {
    m_trace = std::move(trace);
    m_allSplits = std::move(splits);
    clearLayout(m_splits);
    m_splitsShown = 0;
    showMoreSplits();
}

/// A job may have hundreds of ranks, and a widget for each takes a second to lay out.
void ProgramPanel::showMoreSplits() {
    constexpr size_t atOnce = 8;
    const size_t end = std::min(m_splitsShown + atOnce, m_allSplits.size());
    for (; m_splitsShown < end; ++m_splitsShown) {
        const TimeSplit& split = m_allSplits[m_splitsShown];
        const Device& device = m_trace->devices.at(static_cast<size_t>(split.device));
        if (m_allSplits.size() > 1) {
            m_splits->addWidget(makeParagraph(deviceLabel(*m_trace, static_cast<size_t>(split.device)) + ' ' +
                                              plainText(device.name)));
        }
        m_splits->addWidget(new TimeSplitBar(split, words_for(device.arch), m_trace->unit));
    }
    const size_t left = m_allSplits.size() - m_splitsShown;
    m_moreSplits->setText(QString("More GPUs (%1 left)").arg(left));
    m_moreSplits->setVisible(left > 0);
    if (left == 0) {
        m_trace.reset();
    }
}

} // namespace smscope
