#pragma once

// The parsers that rows of the knob table choose from, and the templates that tie one to a field.

#include "core/base/json.h"
#include "core/scenario/knob_table.h"

namespace smscope {

inline constexpr int largest_knob_count = 1 << 30;

/// Fails, giving the range, unless `text` is such a number.
std::int64_t parse_whole(std::string_view text, std::int64_t least, std::int64_t most);

namespace knob_parser {

template <auto Least, auto Most>
struct Whole {
    static constexpr KnobKind kind = KnobKind::count;
    static auto parse(std::string_view text) {
        return static_cast<decltype(Most)>(parse_whole(text, Least, Most));
    }
};

using Count = Whole<0, largest_knob_count>;

struct Shape {
    static constexpr KnobKind kind = KnobKind::shape;
    static Dim3 parse(std::string_view text) { return parse_dim3(text); }
};

struct Bytes {
    static constexpr KnobKind kind = KnobKind::bytes;
    static int parse(std::string_view text);
};

struct Microseconds {
    static constexpr KnobKind kind = KnobKind::microseconds;
    static double parse(std::string_view text);
};

struct Flag {
    static constexpr KnobKind kind = KnobKind::flag;
    static bool parse(std::string_view text);
};

struct WaveSize {
    static constexpr KnobKind kind = KnobKind::choice;
    static int parse(std::string_view text);
};

/// Any text is taken. What it must name depends on other knobs, and is checked when the launch is resolved.
template <KnobKind Kind>
struct Name {
    static constexpr KnobKind kind = Kind;
    static std::string parse(std::string_view text) { return std::string(text); }
};

} // namespace knob_parser

/// The field that `Member` names, whether it belongs to the scenario, the launch or its block.
template <auto Member, typename AnyScenario, typename AnyLaunch>
auto& member_of(AnyScenario& scenario, AnyLaunch& launch) {
    if constexpr (requires { scenario.*Member; }) {
        return scenario.*Member;
    } else if constexpr (requires { launch.*Member; }) {
        return launch.*Member;
    } else {
        return launch.block.*Member;
    }
}

template <auto Member, typename Parser>
KnobField knob_field() {
    const auto set = [](Scenario& scenario, Launch& launch, std::string_view text) {
        if (text.empty()) {
            const Scenario default_scenario;
            const Launch default_launch;
            member_of<Member>(scenario, launch) = member_of<Member>(default_scenario, default_launch);
        } else {
            member_of<Member>(scenario, launch) = Parser::parse(text);
        }
    };
    const auto get = [](const Scenario& scenario, const Launch& launch) -> Json {
        const auto& value = member_of<Member>(scenario, launch);
        if constexpr (requires { value.has_value(); }) {
            return json_or_null(value);
        } else {
            return value;
        }
    };
    constexpr bool of_scenario = requires(Scenario scenario) { scenario.*Member; };
    return {.kind = Parser::kind, .of_scenario = of_scenario, .set = set, .get = get};
}

/// Choosing a workload also drops the variant, size, tile and stages that belonged to the one before.
KnobField workload_field();
/// A number, or a list of sides.
KnobField total_threads_field();

/// In the order of LaunchDetail.
const std::vector<std::string>& launch_detail_names();
KnobField detail_field();

/// For a plain number of the block, of which more leaves room for fewer blocks.
template <int BlockShape::* Member>
OccupancyAxis occupancy_axis(const char* noun, Resource takes, int rank) {
    return {.get = [](const BlockShape& shape) { return shape.*Member; },
            .set = [](BlockShape& shape, int value) { shape.*Member = value; },
            .noun = noun,
            .takes = takes,
            .rank = rank};
}

} // namespace smscope
