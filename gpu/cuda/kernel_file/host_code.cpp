// There is no C++ parser here. Comments, the insides of literals and directives are first blanked with
// spaces, so that every offset still matches the source. What is left is cut into top-level declarations by
// its braces and semicolons, and each of those is judged by the words that it mentions.

#include "gpu/cuda/kernel_file/host_code.h"

#include "core/base/text.h"
#include "gpu/kernel_file/source_text.h"

#include <algorithm>

namespace smscope {
namespace {

/// A declaration at namespace scope.
struct TopLevelItem {
    size_t begin = 0;
    size_t head_end = 0; ///< Its opening brace, or its end.
    size_t end = 0;
};

bool mentions(std::string_view text, std::string_view name) {
    return find_name(text, name) != std::string_view::npos;
}

std::string without_directives(std::string_view source) {
    std::string code = without_comments(source);
    size_t begin = 0;
    bool continued = false;
    const std::string lines = code;
    for (const std::string_view line : split(lines, '\n')) {
        if (continued || trim(line).starts_with('#')) {
            blank_out(code, begin, begin + line.size());
            continued = trim(line).ends_with('\\');
        }
        begin += line.size() + 1;
    }
    return code;
}

std::vector<TopLevelItem> top_level_items(std::string_view code) {
    std::vector<TopLevelItem> items;
    // A stray '}' closes a namespace or an extern "C", whose contents count as top-level.
    constexpr std::string_view between_items = " \t\r\n;}";
    size_t begin = code.find_first_not_of(between_items);
    while (begin != std::string_view::npos) {
        const size_t head_end = code.find_first_of("{;", begin);
        if (head_end == std::string_view::npos) {
            break;
        }
        const std::string_view head = trim(code.substr(begin, head_end - begin));
        const bool has_body = code[head_end] == '{';
        const bool opens_scope = has_body && (mentions(head, "namespace") || head.ends_with('"'));
        const size_t end = has_body && !opens_scope ? closing_bracket(code, head_end) : head_end;
        if (end == std::string_view::npos) {
            break;
        }
        if (!opens_scope) {
            items.push_back({begin, head_end, end + 1});
        }
        begin = code.find_first_not_of(between_items, end + 1);
    }
    return items;
}

bool has_device_code(std::string_view code) {
    return std::ranges::any_of(
        std::initializer_list<std::string_view>{"__global__", "__device__", "__constant__"},
        [&](std::string_view qualifier) { return mentions(code, qualifier); });
}

std::string_view trailing_name(std::string_view text) {
    text = trim(text);
    return {std::find_if_not(text.rbegin(), text.rend(), is_name_character).base(), text.end()};
}

/// An error in something that device code names is the user's to see.
bool is_host_code(std::string_view code, const TopLevelItem& item, const std::vector<TopLevelItem>& all) {
    const auto text_of = [&](const TopLevelItem& one) { return code.substr(one.begin, one.end - one.begin); };
    const std::string_view head = code.substr(item.begin, item.head_end - item.begin);
    const std::string_view name = trailing_name(head.substr(0, head.find_first_of("(=[")));
    if (has_device_code(text_of(item))) {
        return false;
    }
    const auto is_device_code_that_names_it = [&](const TopLevelItem& other) {
        return mentions(text_of(other), name) && has_device_code(text_of(other));
    };
    return name.empty() || head.starts_with("using") ||
           std::ranges::none_of(all, is_device_code_that_names_it);
}

/// Comments and directives stay, so that neither is cut in half.
void blank_item(std::string& source, std::string_view code, const TopLevelItem& item) {
    for (size_t at = item.begin; at < item.end; ++at) {
        if (code[at] == '"' || code[at] == '\'') {
            // In `code` a literal is only spaces between its quotes, but in the source it must go whole.
            const size_t close = code.find_first_not_of(' ', at + 1);
            const size_t last = close < code.size() && code[close] == code[at] ? close : at;
            blank_out(source, at, last + 1);
            at = last;
        } else if (code[at] != ' ') {
            blank_out(source, at, at + 1);
        }
    }
}

void remove_includes(std::string& source, const std::vector<int>& lines, std::vector<RemovedCode>& removed) {
    const std::string original = source;
    size_t begin = 0;
    int number = 0;
    for (const std::string_view line : split(original, '\n')) {
        ++number;
        const bool includes_system_header = trim(line).starts_with('#') && mentions(line, "include") &&
                                            line.find('>') != std::string_view::npos;
        if (includes_system_header && std::ranges::count(lines, number) > 0) {
            blank_out(source, begin, begin + line.find('>') + 1);
            removed.push_back({number, std::string(trim(line))});
        }
        begin += line.size() + 1;
    }
}

std::vector<std::string> bracketed_list(std::string_view text, size_t open) {
    return split_parameters(text.substr(open + 1, closing_bracket(text, open) - open - 1));
}

} // namespace

std::vector<RemovedCode> remove_host_code(std::string& source, const std::vector<int>& lines) {
    const std::string text = without_directives(source);
    const std::string_view code = text;
    std::vector<RemovedCode> removed;
    remove_includes(source, lines, removed);
    size_t counted = 0;
    std::ptrdiff_t current_line = 1;
    const auto advance_to = [&](size_t offset) {
        current_line += std::ranges::count(code.substr(counted, offset - counted), '\n');
        counted = offset;
        return current_line;
    };
    const std::vector<TopLevelItem> items = top_level_items(code);
    for (const TopLevelItem& item : items) {
        const auto first = advance_to(item.begin);
        const auto last = advance_to(item.end);
        const auto held =
            std::ranges::find_if(lines, [&](int line) { return first <= line && line <= last; });
        if (held != lines.end() && is_host_code(code, item, items)) {
            blank_item(source, code, item);
            removed.push_back({*held, std::string(code.substr(item.begin, item.head_end - item.begin))});
        }
    }
    return removed;
}

std::vector<DeclaredKernel> declared_kernels(std::string_view source) {
    const std::string code = without_directives(source);
    std::vector<DeclaredKernel> kernels;
    for (const TopLevelItem& item : top_level_items(code)) {
        const std::string_view head =
            trim(std::string_view(code).substr(item.begin, item.head_end - item.begin));
        if (code[item.head_end] != '{' || !mentions(head, "__global__") || !head.ends_with(')')) {
            continue;
        }
        size_t open = head.find('(');
        while (open != std::string_view::npos && closing_bracket(head, open) != head.size() - 1) {
            open = head.find('(', open + 1);
        }
        if (open == std::string_view::npos) {
            continue;
        }
        DeclaredKernel kernel{.name = std::string(trailing_name(head.substr(0, open))),
                              .parameters = bracketed_list(head, open)};
        if (head.starts_with("template") && head.find('<') < open) {
            kernel.template_parameters = bracketed_list(head, head.find('<'));
        }
        kernels.push_back(std::move(kernel));
    }
    return kernels;
}

std::vector<std::string> split_parameters(std::string_view list) {
    std::vector<std::string> parts;
    int depth = 0;
    size_t begin = 0;
    for (size_t at = 0; at <= list.size(); ++at) {
        const char character = at < list.size() ? list[at] : ',';
        if (character == '(' || character == '<') {
            ++depth;
        } else if (character == ')' || character == '>') {
            --depth;
        } else if (character == ',' && depth == 0) {
            if (const auto part = trim(list.substr(begin, at - begin)); !part.empty() && part != "void") {
                parts.emplace_back(part);
            }
            begin = at + 1;
        }
    }
    return parts;
}

} // namespace smscope
