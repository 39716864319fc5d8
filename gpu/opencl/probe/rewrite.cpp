// OpenCL gives no portable way to change compiled code, so the probe goes into the source text. The kernel
// gains a parameter, and a call at each end of its body. For as long as that body lasts, `return` is a macro
// that jumps to the second call, and so catches the returns inside the user's own macros too.

#include "gpu/opencl/probe/rewrite.h"

#include "core/base/text.h"
#include "gpu/kernel_file/source_text.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace smscope::opencl {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view spaces = " \t\r\n";

/// Of a preprocessor line, which a backslash continues.
size_t directive_end(std::string_view text, size_t at) {
    while (true) {
        const size_t end = text.find('\n', at);
        if (end == nowhere || !trim(text.substr(at, end - at)).ends_with('\\')) {
            return std::min(end, text.size());
        }
        at = end + 1;
    }
}

/// The code as a reader sees it who starts at `from` and takes the first branch of each later #if. Two
/// branches may each open a brace that is closed only once. All else is blanked out.
std::string code_read_from(std::string code, size_t from) {
    int skipped_depth = 0; // Of the #ifs, counting the one whose #else began the skipping.
    for (size_t at = 0; at < code.size();) {
        size_t end = std::min(code.find('\n', at), code.size());
        const std::string_view line = trim(std::string_view(code).substr(at, end - at));
        const bool is_directive = line.starts_with('#');
        if (is_directive) {
            const std::string_view word = trim(line.substr(1));
            if (skipped_depth > 0) {
                skipped_depth += word.starts_with("if") ? 1 : 0;
                skipped_depth -= word.starts_with("endif") ? 1 : 0;
            } else if (at > from && word.starts_with("el")) {
                skipped_depth = 1;
            }
            end = directive_end(code, at);
        }
        if (is_directive || skipped_depth > 0) {
            blank_out(code, at, end);
        }
        at = end + 1;
    }
    return code;
}

/// Where the parts of one declaration of the kernel lie.
struct Declaration {
    size_t open = 0; ///< Its parentheses.
    size_t close = 0;
    size_t body_open = nowhere; ///< A prototype has none.
    size_t body_close = nowhere;
};

/// Empty unless the name that ends at `name_end` is being declared.
std::optional<Declaration> declaration_at(std::string_view code, size_t name_start, size_t name_end) {
    Declaration found{.open = code.find_first_not_of(spaces, name_end)};
    if (found.open == nowhere || code[found.open] != '(') {
        return std::nullopt;
    }
    found.close = closing_bracket(code, found.open);
    const size_t next = found.close == nowhere ? nowhere : code.find_first_of("{;", found.close);
    if (next == nowhere) {
        return std::nullopt;
    }
    if (code[next] == ';') {
        return trim(code.substr(0, name_start)).ends_with("void") ? std::optional(found) : std::nullopt;
    }
    const std::string_view between = trim(code.substr(found.close + 1, next - found.close - 1));
    if (!between.empty() && !between.starts_with("__attribute__")) {
        return std::nullopt;
    }
    found.body_open = next;
    found.body_close = closing_bracket(code, next);
    return found.body_close == nowhere ? std::nullopt : std::optional(found);
}

/// Text that takes the place of some characters.
struct Edit {
    size_t length = 0;
    std::string text;
};

/// By place, so that definitions which share a body edit it once.
using Edits = std::map<size_t, Edit>;

void add_edits(Edits& edits, std::string_view code, const Declaration& declaration, Additions additions) {
    std::vector<std::string> added;
    if (additions.padding) {
        added.emplace_back("__local char* smscope_padding");
    }
    if (additions.probe) {
        added.emplace_back("__global smscope_record* restrict smscope_records");
    }
    const size_t first = declaration.open + 1;
    const std::string_view own = code.substr(first, declaration.close - first);
    if (trim(own) == "void") {
        edits[first + own.find("void")] = {std::string_view("void").size(), join(added, ", ")};
    } else {
        edits[declaration.close] = {0, (trim(own).empty() ? "" : ", ") + join(added, ", ")};
    }
    if (additions.probe && declaration.body_open != nowhere) {
        edits[declaration.body_open] = {
            1, "{ smscope_enter(smscope_records);\n#define return goto smscope_end\n"};
        edits[declaration.body_close] = {1,
                                         "\n#undef return\nsmscope_end: smscope_leave(smscope_records); }"};
    }
}

} // namespace

std::optional<std::string> rewrite_kernel(std::string_view source, std::string_view kernel,
                                          Additions additions) {
    std::string rewritten(source);
    if (!additions.padding && !additions.probe) {
        return rewritten;
    }
    const std::string text = without_comments(source);
    Edits edits;
    bool is_defined = false;
    for (size_t at = find_name(text, kernel); at != nowhere; at = find_name(text, kernel, at + 1)) {
        const std::string code = code_read_from(text, at);
        const bool is_in_directive = code[at] == ' ';
        const auto declaration =
            is_in_directive ? std::nullopt : declaration_at(code, at, at + kernel.size());
        if (declaration) {
            add_edits(edits, code, *declaration, additions);
            is_defined = is_defined || declaration->body_open != nowhere;
        }
    }
    if (!is_defined) {
        return std::nullopt;
    }
    for (const auto& [position, edit] : std::views::reverse(edits)) {
        rewritten.replace(position, edit.length, edit.text);
    }
    return rewritten;
}

} // namespace smscope::opencl
