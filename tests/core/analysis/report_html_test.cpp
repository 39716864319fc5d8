#include "core/analysis/choose_scope.h"
#include "core/text/report_html.h"
#include "tests/support/error_message.h"
#include "tests/support/made_profile.h"

namespace smscope {
namespace {

PageFigure figure_named_by_kind(const WordedFinding* finding) {
    const std::string name(finding != nullptr ? to_string(finding->kind) : "overview");
    return {.wide = {name, 1000, 400}, .narrow = {name, 400, 400}};
}

TEST(ReportPage, HasTheSummaryTheKernelTableAndEachFindingWithItsFigure) {
    const Trace trace = test::training_profile();
    const Report report(trace, {.filter = {.scope = choose_scope(trace, "step")}});
    EXPECT_THAT(report_html(report, figure_named_by_kind),
                test::mentions("Only ProfilerStep#", "Where the time went", ">Median<", ">relu<",
                               "aten::item", "base64,overview", "base64,gpu_idle", "base64,small_grid",
                               "20 GB/s"));
}

TEST(ReportPage, KeepsNamesAsTextAndRefersToNothingOutsideItself) {
    Trace trace = test::training_profile();
    const std::string name = R"(sum<float>"&'</title><b>)";
    trace.title = name;
    for (LaunchTrace& launch : trace.launches) {
        launch.name = name;
    }
    for (Span& span : trace.spans) {
        span.name = name;
    }
    const std::string page = report_html(Report(trace, {}), figure_named_by_kind);
    EXPECT_THAT(page, test::mentions("sum&#60;float&#62;&#34;&#38;&#39;", "default-src 'none'"));
    for (const char* absent : {"<float>", "<b>", "<script", "://", "url("}) {
        EXPECT_EQ(page.find(absent), std::string::npos) << absent;
    }
}

} // namespace
} // namespace smscope
