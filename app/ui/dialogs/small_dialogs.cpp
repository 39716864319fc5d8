#include "app/ui/dialogs/small_dialogs.h"

#include "app/support/text.h"
#include "app/support/widgets/form_dialog.h"
#include "app/support/widgets/labels.h"
#include "app/ui/window/device_picker.h"
#include "core/base/text.h"
#include "core/scenario/scenario_file.h"

#include <QFileDialog>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QSpinBox>

namespace smscope {
namespace {

QPlainTextEdit* makeCodeBox(const QString& name, const QString& placeholder) {
    auto* box = new QPlainTextEdit;
    box->setAccessibleName(name);
    box->setPlaceholderText(placeholder);
    box->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    box->setTabChangesFocus(true);
    return box;
}

class CompilerOutputDialog : public FormDialog {
public:
    CompilerOutputDialog(const QString& log, QWidget* parent,
                         std::function<void(const CompiledKernel&)> chosen)
        : FormDialog("Knobs from compiler output",
                     "Paste the output of ptxas -v, cuobjdump -res-usage or hipcc "
                     "-Rpass-analysis=kernel-resource-usage. A whole build log will do.",
                     "Fill the knobs", parent),
          m_log(makeCodeBox("Compiler output", "ptxas info    : Used 40 registers, 8192 bytes smem")),
          m_list(new QListWidget), m_chosen(std::move(chosen)) {
        m_log->setLineWrapMode(QPlainTextEdit::NoWrap);
        m_log->setPlainText(log);
        m_list->setAccessibleName("Kernels");
        form()->addRow(m_log);
        form()->addRow(makeLabel("Kernel and architecture", Tone::strong));
        form()->addRow(m_list);
        resize(720, 520);
        connect(m_log, &QPlainTextEdit::textChanged, this, [this] { listKernels(); });
        connect(m_list, &QListWidget::itemDoubleClicked, this, [this] { accept(); });
        listKernels();
    }

private:
    void listKernels() {
        m_list->clear();
        m_kernels.clear();
        showProblem({});
        try {
            if (!m_log->document()->isEmpty()) {
                m_kernels = parse_compiler_output(m_log->toPlainText().toStdString(), "The text");
            }
        } catch (const Error& error) {
            showProblem(error.what());
        }
        for (const CompiledKernel& kernel : m_kernels) {
            m_list->addItem(toQt(describe(kernel)));
        }
        m_list->setCurrentRow(0);
    }

    void submit() override {
        if (m_list->currentRow() < 0) {
            fail(ErrorKind::bad_input, "There is no kernel to pick: paste what the compiler printed.");
        }
        m_chosen(m_kernels.at(static_cast<size_t>(m_list->currentRow())));
    }

    QPlainTextEdit* m_log;
    QListWidget* m_list;
    std::vector<CompiledKernel> m_kernels;
    std::function<void(const CompiledKernel&)> m_chosen;
};

class OpenOptionsDialog : public FormDialog {
public:
    OpenOptionsDialog(const OpenOptions& options, QWidget* parent,
                      std::function<void(const OpenOptions&)> chosen)
        : FormDialog("Complete the file",
                     "Some files do not say which GPU they come from, what their times count, or how their "
                     "kernels were launched. Give what you know, and the file is read again.",
                     "Open", parent),
          m_options(options), m_chosen(std::move(chosen)) {
        const QString silent = "As the file says";
        m_device->setObjectName("fileDevice");
        m_device->insertItem(0, silent);
        m_device->setCurrentIndex(options.device ? std::max(0, m_device->findData(toQt(*options.device)))
                                                 : 0);
        m_sms->setRange(0, max_sm_count);
        m_sms->setSpecialValueText("As the device has");
        m_sms->setValue(options.sm_count.value_or(0));
        m_unit->setObjectName("timeUnit");
        m_unit->addItems({silent, "ns", "us", "ms", "s", "cycles"});
        m_unit->setCurrentText(toQt(options.time_unit));
        m_clock->setPlaceholderText("Turns cycles into time");
        m_clock->setText(options.clock_mhz ? QString::number(*options.clock_mhz) : QString());
        m_knobs->setObjectName("fileKnobs");
        m_knobs->setPlaceholderText("For example: block=256 regs=32 smem=48K");
        for (const auto& [key, value] : options.knobs) {
            m_knobs->insert(toQt(key + '=' + value + ' '));
        }
        m_scenario->setPlaceholderText(options.scenario ? "The one given before" : "For several launches");
        auto* browse = new QPushButton("Browse…");
        browse->setAutoDefault(false);
        connect(browse, &QPushButton::clicked, this, [this] {
            m_scenario->setText(QFileDialog::getOpenFileName(this, "Scenario", {}, "Scenarios (*.json)"));
        });
        auto* scenarioLine = new QHBoxLayout;
        scenarioLine->addWidget(m_scenario, 1);
        scenarioLine->addWidget(browse);
        form()->addRow("&Device", m_device);
        form()->addRow("&SMs", m_sms);
        form()->addRow("&Time unit", m_unit);
        form()->addRow("&Clock in MHz", m_clock);
        form()->addRow("&Launch shape", m_knobs);
        form()->addRow("Scenario file", scenarioLine);
    }

private:
    void submit() override {
        OpenOptions options = m_options;
        options.device = m_device->currentIndex() > 0
                             ? std::optional(m_device->currentData().toString().toStdString())
                             : std::nullopt;
        options.sm_count = m_sms->value() > 0 ? std::optional(m_sms->value()) : std::nullopt;
        options.time_unit = m_unit->currentIndex() > 0 ? m_unit->currentText().toStdString() : "";
        options.clock_mhz = parse_number(m_clock->text().toStdString());
        if (!m_clock->text().trimmed().isEmpty() && options.clock_mhz.value_or(0) <= 0) {
            fail(ErrorKind::bad_input, "The clock must be a number of MHz above zero, such as 1980.");
        }
        options.knobs.clear();
        for (const QString& pair : m_knobs->text().split(' ', Qt::SkipEmptyParts)) {
            if (!pair.contains('=')) {
                fail(ErrorKind::bad_input, "'{}' is not KNOB=VALUE, as in block=256.", pair.toStdString());
            }
            options.knobs.emplace_back(pair.section('=', 0, 0).toStdString(),
                                       pair.section('=', 1).toStdString());
        }
        if (!m_scenario->text().isEmpty()) {
            options.scenario = load_scenario(toPath(m_scenario->text()));
        }
        m_chosen(options);
    }

    OpenOptions m_options;
    std::function<void(const OpenOptions&)> m_chosen;
    DevicePicker* m_device = new DevicePicker;
    QSpinBox* m_sms = new QSpinBox;
    QComboBox* m_unit = new QComboBox;
    QLineEdit* m_clock = new QLineEdit;
    QLineEdit* m_knobs = new QLineEdit;
    QLineEdit* m_scenario = new QLineEdit;
};

class RemoteTargetsDialog : public FormDialog {
public:
    RemoteTargetsDialog(const QStringList& prefixes, QWidget* parent,
                        std::function<void(const QStringList&)> chosen)
        : FormDialog("Remote GPUs",
                     "Each line is a command that runs another command on a machine with a GPU, such as ssh "
                     "gpu-box, srun --gpus=1 or docker exec -i trainer. If that machine lacks smscope-agent, "
                     "you will be offered to install it there.",
                     "Save", parent),
          m_lines(makeCodeBox("Command prefixes, one a line", "For example: ssh gpu-box")),
          m_chosen(std::move(chosen)) {
        m_lines->setPlainText(prefixes.isEmpty() ? QString() : prefixes.join('\n') + '\n');
        m_lines->moveCursor(QTextCursor::End);
        form()->addRow(m_lines);
    }

private:
    void submit() override {
        QStringList prefixes;
        for (const QString& line : m_lines->toPlainText().split('\n')) {
            prefixes << line.trimmed();
        }
        prefixes.removeAll(QString());
        prefixes.removeDuplicates();
        m_chosen(prefixes);
    }

    QPlainTextEdit* m_lines;
    std::function<void(const QStringList&)> m_chosen;
};

} // namespace

void askForCompiledKernel(const QString& log, QWidget* parent,
                          std::function<void(const CompiledKernel&)> chosen) {
    (new CompilerOutputDialog(log, parent, std::move(chosen)))->open();
}

void askForOpenOptions(const OpenOptions& options, QWidget* parent,
                       std::function<void(const OpenOptions&)> chosen) {
    (new OpenOptionsDialog(options, parent, std::move(chosen)))->open();
}

void askForRemoteTargets(const QStringList& prefixes, QWidget* parent,
                         std::function<void(const QStringList&)> chosen) {
    (new RemoteTargetsDialog(prefixes, parent, std::move(chosen)))->open();
}

} // namespace smscope
