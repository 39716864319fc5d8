#include "core/text/comparison_text.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/text/json_lines.h"
#include "core/text/text_table.h"

#include <cmath>
#include <map>

namespace smscope {
namespace {

/// What goes between B's duration and A's.
std::string relation_of(const Quantity& a, const Quantity& b) {
    const double before = *a.number;
    const double after = *b.number;
    if (a.unit != b.unit || before <= 0) {
        return "against";
    }
    if (std::abs(after - before) <= same_time_share * before) {
        return "about the same as";
    }
    if (after < before) {
        return format_percent(1 - after / before) + " less than";
    }
    if (after < 2 * before) {
        return format_percent(after / before - 1) + " more than";
    }
    return fmt::format("{:.3g} times", after / before);
}

std::string shown_or_dash(const Quantity& quantity) {
    const std::string shown = quantity.shown();
    return shown.empty() ? "-" : shown;
}

Json quantity_json(const Quantity& quantity) {
    return quantity.value() ? Json(*quantity.value()) : text_or_null(quantity.shown());
}

Json comparison_row_json(const ComparisonRow& row) {
    constexpr std::array verdicts{"", "better", "worse"};
    return {{"kernel", text_or_null(row.kernel)},
            {"key", row.a.key},
            {"a", quantity_json(row.a)},
            {"b", quantity_json(row.b)},
            {"changed", row.changed},
            {"verdict", text_or_null(verdicts.at(static_cast<size_t>(row.verdict)))}};
}

} // namespace

std::string headline_of(const Comparison& comparison) {
    const ComparisonRow& duration = comparison.rows.front();
    return fmt::format("B takes {}, {} A's {}.", duration.b.shown(), relation_of(duration.a, duration.b),
                       duration.a.shown());
}

std::string change_text(const ComparisonRow& row) {
    if (!row.a.value() || !row.b.value() || row.a.shown() == row.b.shown()) {
        return {};
    }
    const double before = *row.a.value();
    const double after = *row.b.value();
    if (row.a.unit == Quantity::Unit::share) {
        return fmt::format("{:+.0f} points", std::round(100 * after) - std::round(100 * before));
    }
    if (row.a.unit != Quantity::Unit::nanoseconds) {
        return {};
    }
    const double more = after - before;
    std::string text = (more > 0 ? "+" : "") + format_ns(more);
    if (before > 0) {
        const int decimals = row.changed ? 0 : 1;
        text += fmt::format(" ({:+.{}f}%)", 100 * more / before, decimals);
    }
    return text;
}

std::string comparison_text(const Comparison& comparison, bool all, size_t top) {
    TextRows rows{{"", "A", "B", "Change"}};
    std::map<size_t, std::string_view> heading_above_row;
    std::string_view kernel;
    size_t kernels = 0;
    for (const ComparisonRow& row : comparison.rows) {
        const bool is_duration = &row == &comparison.rows.front();
        if (!row.changed && !all && !is_duration) {
            continue;
        }
        if (row.kernel != kernel) {
            kernel = row.kernel;
            ++kernels;
            heading_above_row[rows.size()] = kernel;
        }
        if (kernels <= top) {
            rows.push_back(
                {std::string(row.a.label), shown_or_dash(row.a), shown_or_dash(row.b), change_text(row)});
        }
    }

    // One table, so that columns line up across kernels, whose long names stand between its lines.
    const std::string table = text_table(rows, "lrrl");
    const std::vector<std::string_view> lines = split(table, '\n');
    std::string text = headline_of(comparison) + "\n\n";
    for (size_t row = 0; row < rows.size(); ++row) {
        if (const auto heading = heading_above_row.find(row); heading != heading_above_row.end()) {
            text += printable(heading->second) + "\n";
        }
        text += fmt::format("{}\n", lines[row]);
    }
    text += rows_left_out_text(kernels, top, 0);
    for (const Note& note : comparison.notes) {
        text += "\n" + wrapped_text(worded(note, Voice::command_line), 0);
    }
    return text;
}

std::string comparison_json(const Comparison& comparison) {
    std::string text;
    JsonLines json([&](std::string_view piece) { text += piece; });
    json.add("headline", headline_of(comparison));
    json.add("notes", worded(comparison.notes, Voice::command_line));
    json.add_list("rows", comparison.rows, comparison_row_json);
    json.finish();
    return text;
}

} // namespace smscope
