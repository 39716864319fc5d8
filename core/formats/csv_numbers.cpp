#include "core/formats/csv_numbers.h"

#include "core/base/text.h"
#include "core/formats/csv_records.h"
#include "core/formats/decimal.h"
#include "core/formats/input.h"

#include <algorithm>

namespace smscope {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

/// The decimal mark that this number proves by itself; 0 for "1234", and for "1,234", which reads both ways.
char own_decimal_mark(std::string_view number) {
    const size_t first = number.find_first_of(".,");
    const size_t last = number.find_last_of(".,");
    if (first == std::string_view::npos) {
        return 0;
    }
    if (first != last) {
        return number[first] == number[last] ? other_mark(number[last]) : number[last];
    }
    std::string_view before = number.substr(0, first);
    before.remove_prefix(before.starts_with('-') || before.starts_with('+') ? 1 : 0);
    const std::string_view after = number.substr(first + 1);
    const bool could_group = !before.empty() && before.size() <= 3 && before[0] != '0' && after.size() == 3 &&
                             after.find_first_not_of(decimal_digits) == std::string_view::npos;
    return could_group ? '\0' : number[first];
}

/// Splits "12.5 us" after its last digit.
std::pair<std::string_view, std::string_view> number_and_unit(std::string_view cell) {
    cell = trim(cell);
    const size_t end = cell.find_last_of(decimal_digits) + 1;
    return {cell.substr(0, end), trim(cell.substr(end))};
}

} // namespace

char CsvNumbers::proven_mark() {
    if (!proven_mark_) {
        proven_mark_ = '\0';
        CsvRecords records(header_.body, header_.separator, origin_, header_.line + 1);
        while (*proven_mark_ == 0 && records.next()) {
            for (auto column = static_cast<size_t>(Column::start); column < column_count; ++column) {
                const auto& place = header_.places[column];
                if (place && !records.is_comment() && place->index < records.cells().size() &&
                    *proven_mark_ == 0) {
                    proven_mark_ = own_decimal_mark(number_and_unit(records.cells()[place->index]).first);
                }
            }
        }
    }
    return *proven_mark_;
}

std::string CsvNumbers::with_point(Column column, std::string_view cell, bool expect_whole) {
    char mark = own_decimal_mark(cell);
    if (const size_t at = cell.find_first_of(".,"); mark == 0 && at != std::string_view::npos) {
        mark = proven_mark();
        // Programs print a point, and so do spreadsheets that do not split cells with semicolons.
        if (mark == 0 && header_.separator != ';' && (cell[at] == '.' || expect_whole)) {
            mark = '.';
        }
        if (mark == 0) {
            fail(ErrorKind::bad_input,
                 "{} is {}, where '{}' may mark decimals or thousands, and no other number tells. Save the "
                 "file "
                 "without thousands separators, and with commas between cells.",
                 header_[column]->name, excerpt(cell), cell[at]);
        }
    }
    std::string number;
    for (size_t i = 0; i < cell.size(); ++i) {
        size_t width = 0;
        for (const std::string_view grouping : {" ", "'", "_", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"}) {
            width = cell.substr(i).starts_with(grouping) ? grouping.size() : width;
        }
        width = mark != 0 && cell[i] == other_mark(mark) ? 1 : width;
        // Grouping stands before three digits, or two in India; anything else is left to fail as a number.
        const std::string_view group = cell.substr(i + width);
        const size_t digits = std::min(group.find_first_not_of(decimal_digits), group.size());
        if (width > 0 && (digits == 3 || (digits == 2 && group.size() > 5 && group[2] == cell[i]))) {
            i += width - 1;
        } else {
            number += cell[i] == mark ? '.' : width > 0 ? '?' : cell[i];
        }
    }
    return number;
}

std::int64_t CsvNumbers::whole(Column column, std::string_view cell, std::int64_t least, std::int64_t most) {
    auto number = parse_scaled(cell, 0);
    if (!number || cell.find('.') != std::string_view::npos) {
        number = parse_scaled(with_point(column, trim(cell), true), 0);
    }
    if (!number || !number->exact || number->value < least || number->value > most) {
        fail(ErrorKind::bad_input, "{} is {}, but must be a whole number from {} to {}.",
             header_[column]->name, cell.empty() ? "empty" : excerpt(cell), least, most);
    }
    return number->value;
}

std::int64_t CsvNumbers::time(Column column, std::string_view cell, std::optional<int> power) {
    if (power && std::ranges::all_of(cell, [](char letter) { return letter >= '0' && letter <= '9'; })) {
        if (const auto number = parse_scaled(cell, *power)) {
            return number->value;
        }
    }
    const std::string& name = header_[column]->name;
    const auto [digits, unit] = number_and_unit(cell);
    if (digits.empty() || digits.starts_with('#')) {
        fail(ErrorKind::bad_input, "{} is {}, but must be a number.", name,
             cell.empty() ? "empty" : excerpt(cell));
    }
    if (!unit.empty() && unit != ".") {
        power = column < Column::start_clock ? power_of_time_unit(plain_name(unit)) : std::nullopt;
        if (!power) {
            fail(ErrorKind::bad_input, "{} is {}, in an unknown unit. Use ns, us, ms or s.", name,
                 excerpt(cell));
        }
    }
    if (!power) {
        fail(ErrorKind::bad_input, Remedy{Remedy::Action::give_time_unit},
             "the unit of column '{0}' is unknown. Call it '{0}_ns' (or _us, _ms, _s, _clock).", name);
    }
    const auto number = parse_scaled(with_point(column, digits, *power == 0), *power);
    if (!number) {
        fail(ErrorKind::bad_input, "{} is {}, which is not a number, or too large a one.", name,
             excerpt(cell));
    }
    if (number->digits >= 3 && number->padding > 6 && digits.find_first_of("eE") != std::string_view::npos) {
        fail(ErrorKind::bad_input,
             "{} is {}, which has lost its last digits, as happens in spreadsheets. Use the original file.",
             name, excerpt(cell));
    }
    return number->value;
}

} // namespace smscope
