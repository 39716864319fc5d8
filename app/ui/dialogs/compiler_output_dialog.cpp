#include "app/ui/dialogs/compiler_output_dialog.h"

#include "app/support/text.h"
#include "app/support/widgets/form_dialog.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "core/device/catalogue.h"

#include <QFormLayout>
#include <QListWidget>
#include <QPlainTextEdit>

#include <algorithm>

namespace smscope {
namespace {

class CompilerOutputDialog : public FormDialog {
public:
    CompilerOutputDialog(const QString& log, const Architecture& present, QWidget* parent,
                         std::function<void(const CompiledKernel&)> chosen)
        : FormDialog("Knobs from compiler output",
                     "Paste the output of ptxas -v, cuobjdump -res-usage, hipcc "
                     "-Rpass-analysis=kernel-resource-usage or Nsight Compute, AMD assembly, or Triton's "
                     "metadata. A whole build log will do.",
                     "Fill the knobs", parent),
          m_log(makeCodeBox("Compiler output", "ptxas info    : Used 40 registers, 8192 bytes smem")),
          m_list(new QListWidget), m_architecture(present.name), m_chosen(std::move(chosen)) {
        m_log->setLineWrapMode(QPlainTextEdit::NoWrap);
        m_log->setPlainText(log);
        m_list->setAccessibleName("Kernels");
        form()->addRow(m_log);
        form()->addRow(makeLabel("Kernel and architecture", Tone::strong));
        form()->addRow(m_list);
        resize(QSize(720, 520).boundedTo(roomOnScreen(*this)));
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
            showProblem(messageOf(error));
        }
        for (const CompiledKernel& kernel : m_kernels) {
            m_list->addItem(plainText(describe(kernel)));
        }
        const auto suited = std::ranges::find_if(m_kernels, [&](const CompiledKernel& kernel) {
            const Architecture* builtFor = find_architecture(kernel.arch);
            return builtFor != nullptr && builtFor->name == m_architecture;
        });
        m_list->setCurrentRow(suited == m_kernels.end() ? 0 : static_cast<int>(suited - m_kernels.begin()));
    }

    void submit() override {
        if (m_list->currentRow() < 0) {
            fail(ErrorKind::bad_input, "There is no kernel to pick: paste what the compiler printed.");
        }
        m_chosen(m_kernels.at(static_cast<size_t>(m_list->currentRow())));
    }

    QPlainTextEdit* m_log;
    QListWidget* m_list;
    std::string m_architecture;
    std::vector<CompiledKernel> m_kernels;
    std::function<void(const CompiledKernel&)> m_chosen;
};

} // namespace

void askForCompiledKernel(const QString& log, const Architecture& present, QWidget* parent,
                          std::function<void(const CompiledKernel&)> chosen) {
    (new CompilerOutputDialog(log, present, parent, std::move(chosen)))->open();
}

} // namespace smscope
