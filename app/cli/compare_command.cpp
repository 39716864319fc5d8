#include "app/cli/command.h"
#include "app/cli/figure_options.h"
#include "app/cli/knob_options.h"
#include "app/cli/output.h"
#include "core/scenario/scenario_file.h"
#include "core/text/comparison_text.h"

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

/// As many of the changes as a figure has room for.
QList<QStringList> changeTable(const Comparison& comparison) {
    constexpr qsizetype mostRows = 12;
    const bool oneKernel = std::ranges::all_of(comparison.rows, [&](const ComparisonRow& row) {
        return row.kernel.empty() || row.kernel == comparison.rows.back().kernel;
    });
    QList<QStringList> table{{"What changed", "Baseline", "Current", "Change"}};
    for (const ComparisonRow& row : comparison.rows) {
        const bool repeatsTheWhole = oneKernel && !row.kernel.empty() && row.a.key == "duration_ns" &&
                                     row.a.shown() == comparison.rows.front().a.shown() &&
                                     row.b.shown() == comparison.rows.front().b.shown();
        if ((row.changed || table.size() == 1) && !repeatsTheWhole) {
            const std::string label = row.kernel.empty() || oneKernel
                                          ? std::string(row.a.label)
                                          : fmt::format("{:.60}: {}", row.kernel, row.a.label);
            table.append({QString::fromStdString(label), QString::fromStdString(row.a.shown()),
                          QString::fromStdString(row.b.shown()), QString::fromStdString(change_text(row))});
        }
    }
    if (const qsizetype rest = table.size() - mostRows; rest > 1) {
        table.resize(mostRows);
        table.append({QStringLiteral("and %1 more").arg(rest), "", "", ""});
    }
    return table;
}

Comparison compareFiles(const CompareArguments& arguments) {
    const Progress progress = terminalProgress();
    OpenOptions options = arguments.knobs.openOptions();
    Trace a = open_trace({arguments.fileA}, options, progress);
    if (!arguments.scenarioB.empty()) {
        options.scenario = load_scenario(arguments.scenarioB);
    }
    Trace b = open_trace({arguments.fileB}, options, progress);
    printNotes(a);
    if (b.notes != a.notes) {
        printNotes(b);
    }
    Comparison comparison = compare(a, b, progress);
    if (!arguments.output.empty()) {
        if (a.unit != b.unit) {
            fail(ErrorKind::usage,
                 "One file counts cycles and the other time, so they share no axis. Give --clock-mhz.");
        }
        ensureGui();
        const Metric metric = arguments.figure.metric();
        const auto nameOf = [](const std::string& file) {
            return std::filesystem::path(file).filename().string();
        };
        Figure figure =
            comparisonFigure(make_timeline(std::move(a), metric, progress),
                             make_timeline(std::move(b), metric, progress), changeTable(comparison));
        figure.title = QString::fromStdString(
            fmt::format("{} against {}", nameOf(arguments.fileB), nameOf(arguments.fileA)));
        arguments.figure.applyTo(figure);
        saveFigure(figure, QString::fromStdString(arguments.output), progress);
    }
    return comparison;
}

int runCompare(const CompareArguments& arguments) {
    if (!arguments.output.empty()) {
        if (!isFigurePath(QString::fromStdString(arguments.output))) {
            fail(ErrorKind::usage,
                 "A comparison is drawn as .png, .svg or .pdf. For its figures as data, use --json.");
        }
        checkOutputPath(arguments.output);
        arguments.figure.check();
    }
    const Comparison comparison = compareFiles(arguments);
    fmt::print("{}", arguments.json ? comparison_json(comparison)
                                    : comparison_text(comparison, arguments.all, arguments.top));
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
                   "  smscope compare before.smtrace after.smtrace -o change.png --sms 0-7");
    return {parser, [arguments] { return runCompare(*arguments); }};
}

} // namespace smscope
