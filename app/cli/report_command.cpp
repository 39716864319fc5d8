#include "app/cli/command.h"
#include "app/cli/common_options.h"
#include "app/cli/gui.h"
#include "app/cli/input.h"
#include "app/cli/knob_options.h"
#include "app/cli/output.h"
#include "app/cli/terminal.h"
#include "app/paint/figure/report_page.h"
#include "core/analysis/choose_scope.h"
#include "core/text/report_text.h"

namespace smscope {
namespace {

struct ReportArguments {
    std::vector<std::string> files;
    std::string output;
    bool json = false;
    std::string grouping = "kernel";
    std::string ranking = "waste";
    std::string range;
    std::optional<int> gpu;
    ReportOptions options;
    KnobOptions knobs;
};

void checkPageOutput(const std::string& path) {
    if (!isPagePath(QString::fromStdString(path))) {
        fail(ErrorKind::usage, "A report is written as .html, which '{}' does not end in.", path);
    }
    checkOutputPath(path);
}

int runReport(const ReportArguments& arguments) {
    ReportOptions options = arguments.options;
    options.grouping = parse_grouping(arguments.grouping);
    options.ranking = parse_ranking(arguments.ranking);
    check_range(arguments.range);
    if (!arguments.output.empty()) {
        checkPageOutput(arguments.output);
    }
    const auto trace =
        std::make_shared<const Trace>(openTraceArgument(arguments.files, arguments.knobs.openOptions()));
    // A progress line would mix with the report.
    const Progress interruption = terminalProgress().quiet();
    options.filter.scope = choose_scope(*trace, arguments.range, arguments.gpu, interruption);
    const Report report(*trace, options, interruption);
    if (!arguments.output.empty()) {
        ensureGui();
        saveReportPage(report, std::make_shared<const Timeline>(trace, Metric::warps, interruption),
                       QString::fromStdString(arguments.output), interruption);
    }
    if (arguments.json) {
        write_report_json(report, [&](std::string_view piece) {
            interruption.check();
            printJson(piece);
        });
    } else if (arguments.output.empty()) {
        const std::string text = report_text(report);
        interruption.check();
        printResult(text);
    }
    return 0;
}

} // namespace

Command addReportCommand(CLI::App& app) {
    const auto arguments = std::make_shared<ReportArguments>();
    ReportOptions& options = arguments->options;
    CLI::App* parser = app.add_subcommand("report", "Say where a trace's time went, and what to try");
    parser
        ->add_option("FILE", arguments->files,
                     "A trace of any known kind, or the parts of one run; - for stdin")
        ->type_name("")
        ->required();
    parser
        ->add_option("-o,--output", arguments->output,
                     "Write it as one .html page, with a figure for each finding")
        ->type_name("OUT");
    parser->add_flag("--json", arguments->json, "For programs: every launch, group and finding");
    parser->add_flag("--launches", options.all_launches, "List a program's launches too");
    parser->add_option("--top", options.top, "Rows of the ranking, and findings, to show; 10 by default")
        ->check(CLI::Range(1, INT32_MAX).description(""))
        ->type_name("N");
    parser->add_option("--group-by", arguments->grouping, "Rank by kernel, operator, shapes, range or stream")
        ->type_name("WHAT");
    parser
        ->add_option("--rank-by", arguments->ranking,
                     "Put first what has the most waste, the default, or time")
        ->type_name("WHAT");
    addScopeOptions(*parser, arguments->range, arguments->gpu);
    const auto addFilter = [&](const char* name, std::string& text, const char* help) {
        parser->add_option(name, text, help)->type_name("TEXT")->group("Filters");
    };
    addFilter("--only-kernel", options.filter.kernel, "Launches whose kernel's name has this in it");
    addFilter("--only-operator", options.filter.op, "Launches of a PyTorch operator: aten::mm");
    addFilter("--only-shapes", options.filter.input_shapes, "Launches with these input shapes: '[64, 512]'");
    addFilter("--only-range", options.filter.range, "Launches inside this NVTX or record_function range");
    arguments->knobs.addForFilesTo(*parser);
    parser->footer("Examples:\n"
                   "  smscope report gemm.smtrace\n"
                   "  smscope report trace.json.gz --range step --group-by operator --rank-by time\n"
                   "  smscope report blocks.csv --device h200 --block 256 --regs 32 --json");
    return {parser, [arguments] { return runReport(*arguments); }};
}

} // namespace smscope
