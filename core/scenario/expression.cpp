#include "core/scenario/expression.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/scenario/knob_keys.h"

#include <muParser.h>

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

std::int64_t as_whole(double value, std::string_view expression, std::int64_t least, std::int64_t most) {
    if (value != std::floor(value)) {
        fail(ErrorKind::bad_input, "'{}' gives {}, not a whole number. Wrap it in ceil() or floor().",
             expression, value);
    }
    if (value < static_cast<double>(least) || value > static_cast<double>(most)) {
        fail(ErrorKind::bad_input, "'{}' gives {}, but must be from {} to {}.", expression, value, least,
             most);
    }
    return static_cast<std::int64_t>(value);
}

} // namespace

Variables variables_of(const Scenario& scenario, const Launch& launch, int sm_count) {
    Variables variables{{"sms", sm_count}};
    for (const auto& [name, shape] : {std::pair<std::string, Dim3>{knob_key::block, launch.block.threads},
                                      {knob_key::grid, launch.grid.value_or(Dim3{})}}) {
        variables[name] = static_cast<double>(shape.count());
        variables[name + "_x"] = shape.x;
        variables[name + "_y"] = shape.y;
        variables[name + "_z"] = shape.z;
    }
    for (const CustomKnob& knob : scenario.knobs) {
        variables[knob.name] = knob.value;
    }
    return variables;
}

std::string substitute(std::string_view text, const Variables& variables) {
    const auto in_name = [](unsigned char character) {
        return std::isalnum(character) != 0 || character == '_';
    };
    std::string result;
    while (!text.empty()) {
        const auto length = std::max<size_t>(1, std::ranges::find_if_not(text, in_name) - text.begin());
        const std::string word(text.substr(0, length));
        const auto found = variables.find(word);
        result += found == variables.end() ? word : fmt::format("{}", found->second);
        text.remove_prefix(length);
    }
    return result;
}

bool is_reserved_variable(const std::string& name) {
    return variables_of({}, {}, 1).contains(name);
}

std::vector<double> evaluate_all(std::string_view expression, Variables variables) {
    std::string text(expression);
    std::ranges::replace(text, ';', ',');
    std::vector<std::string> names;
    try {
        mu::Parser parser;
        parser.DefineFun("ceil", +[](double value) { return std::ceil(value); });
        parser.DefineFun("floor", +[](double value) { return std::floor(value); });
        for (auto& [name, value] : variables) {
            parser.DefineVar(name, &value);
            names.push_back(name);
        }
        parser.SetExpr(text);
        int count = 0;
        const double* values = parser.Eval(count);
        if (!std::all_of(values, values + count, [](double value) { return std::isfinite(value); })) {
            fail(ErrorKind::bad_input, "'{}' has no finite value. Does it divide by zero?", expression);
        }
        return {values, values + count};
    } catch (const mu::ParserError& error) {
        if (error.GetCode() == mu::ecUNASSIGNABLE_TOKEN) {
            const std::string_view token = trim(error.GetToken());
            fail(ErrorKind::bad_input, "In '{}', '{}' is not a knob.{} Expressions may use: {}.", expression,
                 token, suggestion(token, names), join(names, ", "));
        }
        fail(ErrorKind::bad_input, "'{}' is neither a number nor an expression: {}", expression,
             error.GetMsg());
    }
}

double evaluate(std::string_view expression, const Variables& variables) {
    const std::vector<double> values = evaluate_all(expression, variables);
    if (values.size() != 1) {
        fail(ErrorKind::bad_input, "'{}' gives {} values where one is needed.", expression, values.size());
    }
    return values.front();
}

std::int64_t evaluate_whole(std::string_view expression, const Variables& variables, std::int64_t least,
                            std::int64_t most) {
    return as_whole(evaluate(expression, variables), expression, least, most);
}

Dim3 evaluate_shape(std::string_view expression, const Variables& variables) {
    std::vector<std::string> sizes;
    for (const double value : evaluate_all(expression, variables)) {
        sizes.push_back(std::to_string(as_whole(value, expression, 1, INT32_MAX)));
    }
    return parse_dim3(join(sizes, "x"));
}

} // namespace smscope
