#include "app/ui/dialogs/kernel_dialog.h"

#include "app/support/text.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/link_button.h"
#include "app/support/widgets/row_form.h"
#include "app/support/widgets/tab_order.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/scenario/custom_knobs.h"
#include "core/scenario/gpu_api.h"
#include "core/scenario/knobs.h"

#include <QComboBox>
#include <QDir>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollArea>

#include <algorithm>

namespace smscope {
namespace {

QList<RowForm::Column> argumentColumns() {
    QStringList types;
    for (const std::string& type : kernel_arg_types()) {
        types << toQt(type);
    }
    return {{"Kind", 2, {}, {"scalar", "buffer", "output", "struct", "local"}},
            {"Type", 2, {}, types},
            {"Length", 2, "of a buffer"},
            {"Value or fill", 4, "n, random, iota or a .npy file"}};
}

QStringList argumentRow(const std::string& spec) {
    const KernelArg arg = parse_kernel_arg(spec);
    if (arg.kind == KernelArg::Kind::structure) {
        return {"struct", {}, {}, toQt(spec)};
    }
    if (arg.kind == KernelArg::Kind::local) {
        return {"local", toQt(arg.type), toQt(arg.length), {}};
    }
    const QString buffer = arg.output ? "output" : "buffer";
    return {arg.kind == KernelArg::Kind::scalar ? "scalar" : buffer, toQt(arg.type), toQt(arg.length),
            toQt(arg.value)};
}

std::string argumentSpec(const QStringList& row, qsizetype number) {
    const QString& kind = row[0];
    const KernelArg::Kind memory = kind == "local" ? KernelArg::Kind::local : KernelArg::Kind::buffer;
    const KernelArg arg{.kind = kind == "scalar" ? KernelArg::Kind::scalar : memory,
                        .type = row[1].toStdString(),
                        .value = row[3].toStdString(),
                        .length = row[2].toStdString(),
                        .output = kind == "output"};
    try {
        return to_spec(parse_kernel_arg(kind == "struct" ? arg.value : to_spec(arg)));
    } catch (const Error& error) {
        fail(ErrorKind::bad_input, "Argument {}: {}", number, error.what());
    }
}

void declareKnobOfRow(Scenario& scenario, const QStringList& row) {
    const std::string name = row[0].toStdString();
    const std::string value = row[1].toStdString();
    const std::string stops = row[2].toStdString();
    declare_knob(scenario, name + '=' + (stops.empty() ? value : stops));
    if (!value.empty()) {
        set_knob(scenario, 0, name, value);
    }
}

/// A window's working directory means little to its user, so relative paths are tried beside the kernel
/// first.
Scenario withPathsBeside(const std::filesystem::path& kernelFile, Scenario scenario) {
    change_paths(scenario, [&](const std::string& path) {
        const std::filesystem::path beside = kernelFile.parent_path() / path;
        std::error_code unreadable;
        return std::filesystem::exists(beside, unreadable) ? beside.string() : path;
    });
    return scenario;
}

} // namespace

KernelDialog::KernelDialog(Scenario scenario, size_t launch, QWidget* parent,
                           std::function<void(const Scenario&)> chosen)
    : FormDialog("Run " + toQt(kernel_file_of(scenario.launches.at(launch)).path).section('/', -1),
                 "Shapes, lengths, values and defines may be expressions of the knobs, such as ceil(n / "
                 "block). Outputs are compared with a reference launch, so that a setting which computes "
                 "something else shows as wrong.",
                 "Run", parent),
      m_scenario(std::move(scenario)), m_launch(launch), m_chosen(std::move(chosen)), m_kernel(new QComboBox),
      m_status(makeLabel({}, Tone::muted)), m_errors(new QPlainTextEdit), m_grid(new QLineEdit),
      m_block(new QLineEdit), m_smem(new QLineEdit),
      m_arguments(new RowForm(argumentColumns(), "+ Add an argument")),
      m_knobs(new RowForm(
          {{"Name", 2}, {"Value", 2}, {"Slider stops", 6, "optional: a list, or first:last:step"}},
          "+ Add a knob")),
      m_defines(new RowForm({{"Macro", 2}, {"Value", 8, "a knob, an expression or text"}}, "+ Add a define")),
      m_includes(new QLineEdit) {
    m_kernel->setObjectName("kernel");
    m_kernel->setEditable(true);
    m_kernel->setInsertPolicy(QComboBox::NoInsert);
    m_kernel->setAccessibleName("Kernel");
    m_kernel->lineEdit()->setPlaceholderText("A template needs its arguments: scale<float>");
    m_errors->setObjectName("compileErrors");
    m_errors->setReadOnly(true);
    m_errors->setTabChangesFocus(true);
    m_errors->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_errors->setFixedHeight(110);
    m_errors->hide();
    m_grid->setObjectName(knob_key::grid);
    m_arguments->setObjectName("arguments");
    m_knobs->setObjectName("knobs");
    m_includes->setPlaceholderText(QString("Folders, separated by %1").arg(QDir::listSeparator()));
    QPushButton* again = makeLink("Compile again");
    auto* kernelLine = new QHBoxLayout;
    kernelLine->addWidget(m_kernel, 1);
    kernelLine->addWidget(m_status);
    kernelLine->addWidget(again);

    auto* fields = new QWidget;
    auto* rows = new QFormLayout(fields);
    rows->setContentsMargins(0, 0, 4, 0);
    rows->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    rows->addRow("Kernel", kernelLine);
    rows->addRow(m_errors);
    rows->addRow("&Grid", m_grid);
    const bool isOpenCl = is_opencl_file(m_scenario.launches[m_launch]);
    rows->addRow(isOpenCl ? "&Work-group" : "&Block", m_block);
    rows->addRow(isOpenCl ? "&Local memory" : "&Shared memory", m_smem);
    rows->addRow("Arguments", m_arguments);
    rows->addRow("Knobs", m_knobs);
    rows->addRow("Defines", m_defines);
    rows->addRow("&Include from", m_includes);
    auto* scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidgetResizable(true);
    scroller->setWidget(fields);
    form()->addRow(scroller);
    resize(800, 620);

    fillFrom(m_scenario.launches[m_launch]);
    connect(again, &QPushButton::clicked, this, &KernelDialog::compile);
    connect(m_kernel, &QComboBox::activated, this, &KernelDialog::suggestArguments);
}

std::array<std::pair<const char*, QLineEdit*>, 3> KernelDialog::knobFields() const {
    return {{{knob_key::block, m_block}, {knob_key::grid, m_grid}, {knob_key::smem, m_smem}}};
}

void KernelDialog::fillFrom(const Launch& launch) {
    m_kernel->setEditText(toQt(launch.kernel));
    for (const auto& [key, field] : knobFields()) {
        field->setText(toQt(written_text(m_scenario, m_launch, *find_knob(key))));
    }
    showArguments(launch.args);
    QList<QStringList> knobs;
    for (const CustomKnob& knob : m_scenario.knobs) {
        QStringList stops;
        for (const double stop : knob.values) {
            stops << QString::number(stop, 'g', 15);
        }
        knobs.append({toQt(knob.name), QString::number(knob.value, 'g', 15),
                      stops.size() > 1 ? stops.join(", ") : QString()});
    }
    m_knobs->setRows(knobs);
    QList<QStringList> defines;
    for (const auto& [name, value] : launch.defines) {
        defines.append({toQt(name), toQt(value)});
    }
    m_defines->setRows(defines);
    m_includes->setText(toQt(join(launch.include_dirs, std::string(1, QDir::listSeparator().toLatin1()))));
}

void KernelDialog::showArguments(const std::vector<std::string>& specs) {
    QList<QStringList> rows;
    for (const std::string& spec : specs) {
        try {
            rows << argumentRow(spec);
        } catch (const Error& error) {
            rows.append({"struct", {}, {}, toQt(spec)});
            showProblem(plainLines(worded(error, Voice::plain)));
        }
    }
    m_arguments->setRows(rows);
}

void KernelDialog::compile() {
    try {
        const Scenario scenario = scenarioToCompile();
        showProblem({});
        m_status->setText("Compiling…");
        Q_EMIT compileAsked(withPathsBeside(kernel_file_of(scenario.launches[m_launch]).path, scenario));
    } catch (const Error& error) {
        showProblem(plainLines(worded(error, Voice::plain)));
    }
}

void KernelDialog::setKernels(std::vector<KernelSignature> kernels) {
    m_kernels = std::move(kernels);
    const QString typed = m_kernel->currentText();
    m_kernel->clear();
    for (const KernelSignature& kernel : m_kernels) {
        m_kernel->addItem(toQt(kernel.name));
    }
    if (!typed.isEmpty()) {
        m_kernel->setEditText(typed);
    }
    m_status->setText(QString("%1 found").arg(m_kernels.size()));
    m_errors->hide();
    if (m_arguments->rows().isEmpty()) {
        suggestArguments();
    }
}

void KernelDialog::setCompileError(const QString& message) {
    m_status->setText("Failed");
    m_errors->setPlainText(message);
    m_errors->show();
}

void KernelDialog::suggestArguments() {
    const auto kernel =
        std::ranges::find(m_kernels, m_kernel->currentText().toStdString(), &KernelSignature::name);
    if (kernel != m_kernels.end()) {
        showArguments(kernel->suggested_args);
    }
}

bool KernelDialog::focusNextPrevChild(bool next) {
    return tabByLayout(this, next);
}

Scenario KernelDialog::scenarioToCompile() const {
    Scenario scenario = m_scenario;
    scenario.knobs.clear();
    for (const QStringList& row : m_knobs->rows()) {
        if (!row.join("").isEmpty()) {
            declareKnobOfRow(scenario, row);
        }
    }
    for (const auto& [key, field] : knobFields()) {
        set_knob(scenario, m_launch, key, field->text().toStdString());
    }
    Launch& launch = scenario.launches[m_launch];
    launch.kernel = m_kernel->currentText().trimmed().toStdString();
    launch.defines.clear();
    for (const QStringList& row : m_defines->rows()) {
        if (!row[0].isEmpty()) {
            launch.defines[row[0].toStdString()] = row[1].toStdString();
        }
    }
    launch.include_dirs.clear();
    for (const QString& folder : m_includes->text().split(QDir::listSeparator(), Qt::SkipEmptyParts)) {
        launch.include_dirs.push_back(folder.trimmed().toStdString());
    }
    return scenario;
}

void KernelDialog::submit() {
    Scenario scenario = scenarioToCompile();
    Launch& launch = scenario.launches[m_launch];
    launch.args.clear();
    for (const QStringList& row : m_arguments->rows()) {
        launch.args.push_back(argumentSpec(row, std::ssize(launch.args) + 1));
    }
    const Launch& before = m_scenario.launches[m_launch];
    if (!launch.kernel.empty() && (before.kernel.empty() || before.name == before.kernel)) {
        launch.name = launch.kernel;
    }
    m_chosen(withPathsBeside(kernel_file_of(launch).path, scenario));
}

} // namespace smscope
