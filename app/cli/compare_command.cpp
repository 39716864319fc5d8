#include "app/cli/command.h"
#include "app/cli/figure_options.h"
#include "app/cli/gui.h"
#include "app/cli/input.h"
#include "app/cli/knob_options.h"
#include "app/cli/output.h"
#include "app/cli/terminal.h"
#include "core/text/comparison_summary.h"
#include "core/text/comparison_text.h"
#include "core/text/note_lines.h"

namespace smscope {
namespace {

struct CompareArguments {
    std::string fileA;
    std::string fileB;
    std::string scenarioB;
    std::string output;
    bool json = false;
    bool all = false;
    size_t top = 10;
    KnobOptions knobs;
    FigureOptions figure;
};

void checkComparisonOutput(const CompareArguments& arguments) {
    if (!isFigurePath(QString::fromStdString(arguments.output))) {
        fail(ErrorKind::usage,
             "A comparison is drawn as .png, .svg or .pdf. For its figures as data, use --json.");
    }
    checkOutputPath(arguments.output);
    arguments.figure.check();
}

void drawComparison(Trace a, Trace b, const Comparison& comparison, const CompareArguments& arguments) {
    if (a.unit != b.unit) {
        fail(ErrorKind::usage,
             "One file counts cycles and the other time, so they share no axis. Give --clock-mhz.");
    }
    QList<QStringList> table;
    for (const std::vector<std::string>& row : comparison_summary(comparison)) {
        std::ranges::transform(row, std::back_inserter(table.emplace_back()), QString::fromStdString);
    }
    ensureGui();
    const Progress progress = terminalProgress();
    const Metric metric = arguments.figure.metric();
    Figure figure = comparisonFigure(make_timeline(std::move(a), metric, progress),
                                     make_timeline(std::move(b), metric, progress), table);
    const auto nameOf = [](const std::filesystem::path& file) { return file.filename().string(); };
    figure.title = QString::fromStdString(nameOf(arguments.fileB) + " against " + nameOf(arguments.fileA));
    figure.scene.scope.device =
        arguments.figure
            .scopeOf(figure.scene.timeline->trace(), figure.scene.reference.timeline->trace(), progress)
            .device;
    arguments.figure.applyTo(figure);
    saveFigure(figure, QString::fromStdString(arguments.output), progress);
}

int runCompare(const CompareArguments& arguments) {
    const bool draws = !arguments.output.empty();
    if (draws) {
        checkComparisonOutput(arguments);
    }
    OpenOptions options = arguments.knobs.openOptions();
    Trace a = openTraceArgument({arguments.fileA}, options);
    if (!arguments.scenarioB.empty()) {
        options.scenario = loadScenarioArgument(arguments.scenarioB);
    }
    Trace b = openTraceArgument({arguments.fileB}, options);
    printRemarks(note_lines(a, arguments.fileA, b, arguments.fileB, Voice::command_line));

    const Progress progress = terminalProgress();
    const Comparison comparison = compare({a, arguments.figure.scopeOf(a, b, progress)},
                                          {b, arguments.figure.scopeOf(b, a, progress)}, progress);
    if (draws) {
        drawComparison(std::move(a), std::move(b), comparison, arguments);
    }
    if (arguments.json) {
        printJson(comparison_json(comparison));
    } else {
        printResult(comparison_text(comparison, arguments.all, arguments.top));
    }
    return 0;
}

} // namespace

Command addCompareCommand(CLI::App& app) {
    const auto arguments = std::make_shared<CompareArguments>();
    CLI::App* parser = app.add_subcommand("compare", "Show what changed between two traces");
    parser->add_option("A", arguments->fileA, "The baseline")->type_name("")->required();
    parser->add_option("B", arguments->fileB, "The trace to hold against it")->type_name("")->required();
    parser
        ->add_option("-o,--output", arguments->output, "Also draw both on one time axis: .png, .svg or .pdf")
        ->type_name("OUT");
    parser->add_flag("--json", arguments->json, "For programs: every row");
    parser->add_flag("--all", arguments->all, "Also show what did not change");
    parser->add_option("--top", arguments->top, "Kernels to show, the most changed first; 10 by default")
        ->check(CLI::Range(1, INT32_MAX).description(""))
        ->type_name("N");
    arguments->figure.addTo(*parser);
    arguments->knobs.addForFilesTo(*parser);
    parser->add_option("--scenario-b", arguments->scenarioB, "Takes the place of --scenario for B")
        ->type_name("FILE");
    parser->footer("Examples:\n"
                   "  smscope compare before.smtrace after.smtrace\n"
                   "  smscope compare before.json after.json --range step\n"
                   "  smscope compare before.smtrace after.smtrace -o change.png --sms 0-7");
    return {parser, [arguments] { return runCompare(*arguments); }};
}

} // namespace smscope
