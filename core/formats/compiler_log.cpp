#include "core/base/text.h"
#include "core/device/catalogue.h"
#include "core/formats/compiler_output.h"
#include "core/formats/csv/csv_records.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/numbers.h"
#include "core/trace/kernel_name.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace smscope {
namespace {

bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

/// A log's line without terminal colours, and with each run of blanks as one space.
std::string tidy_log_line(std::string_view line) {
    std::string tidy;
    for (size_t i = 0; i < line.size(); ++i) {
        const bool no_break = line.substr(i).starts_with("\xc2\xa0");
        if (line[i] == '\x1b') {
            i = std::min(line.find_first_of("mK", i), line.size());
        } else if (no_break || line[i] == ' ' || line[i] == '\t') {
            if (!tidy.empty() && tidy.back() != ' ') {
                tidy += ' ';
            }
            i += no_break ? 1 : 0;
        } else {
            tidy += line[i];
        }
    }
    return tidy;
}

/// The first "sm_90" or "gfx90a" in lower-case text. The "a" of "sm_90a" changes no limit.
std::string architecture_in(std::string_view text, std::string_view prefix) {
    const size_t at = text.find(prefix);
    if (at == std::string_view::npos) {
        return {};
    }
    const std::string_view rest = text.substr(at + prefix.size());
    const size_t length = rest.find_first_not_of(prefix == "gfx" ? "0123456789abcdef" : "0123456789");
    const std::string_view number = rest.substr(0, length);
    return number.size() < 2 ? std::string() : fmt::format("{}{}", prefix, number);
}

/// Goes through a log line by line, offering each to the reader for each compiler. A line that names a kernel
/// opens it; the lines after fill it in; the next kernel, or the end, closes it.
class CompilerLog {
public:
    explicit CompilerLog(std::string_view origin) : origin_(origin) {}

    std::vector<CompiledKernel> read(std::string_view text) {
        while (!text.empty()) {
            ++line_number_;
            line_ = tidy_log_line(take_line(text));
            lower_ = to_lower(line_);
            read_ptxas();
            read_cuobjdump();
            read_hip();
        }
        close();
        return std::move(kernels_);
    }

private:
    [[nodiscard]] bool has(std::string_view words) const { return lower_.find(words) != std::string::npos; }

    /// What follows `words`, in the line's own letter case.
    [[nodiscard]] std::string_view after(std::string_view words) const {
        return trim(std::string_view(line_).substr(lower_.find(words) + words.size()));
    }

    /// Old compilers print sums, such as "4+16".
    [[nodiscard]] int sum(std::string_view text, std::string_view what) const {
        std::int64_t total = 0;
        for (const std::string_view term : split(text, '+')) {
            const auto number = whole_number_in(term, 0, max_imported_smem_bytes - total);
            if (!number) {
                fail_at(origin_, line_number_, fmt::format("{} is not a count of {}.", excerpt(text), what));
            }
            total += *number;
        }
        return static_cast<int>(total);
    }

    [[nodiscard]] std::optional<int> number_before(std::string_view words) const {
        const size_t end = lower_.find(words);
        if (end == std::string::npos || end == 0) {
            return {};
        }
        const size_t start = lower_.find_last_of(" :", end - 1) + 1;
        return sum(std::string_view(lower_).substr(start, end - start), trim(words));
    }

    [[nodiscard]] std::optional<int> number_after(std::string_view words) const {
        const size_t at = lower_.find(words);
        if (at == std::string::npos || (at > 0 && is_word_letter(lower_[at - 1]))) {
            return {};
        }
        const std::string_view rest = after(words);
        return sum(rest.substr(0, rest.find(' ')), words.substr(0, words.find_first_of(":[")));
    }

    void open(std::string_view symbol, std::string arch, Vendor vendor) {
        close();
        current_.emplace();
        current_->symbol = symbol;
        current_->name = symbol.empty() ? "kernel" : short_kernel_name(demangled_name(symbol));
        current_->arch = std::move(arch);
        current_->vendor = vendor;
        opened_on_ = line_number_;
        has_registers_ = false;
        in_other_function_ = false;
    }

    void close() {
        if (!current_) {
            return;
        }
        if (!has_registers_) {
            fail_at(origin_, opened_on_,
                    fmt::format(
                        "kernel {} has no register count after it. Copy the whole output; if the build ran "
                        "in parallel, compile the one file by itself.",
                        excerpt(current_->name)));
        }
        // A kernel in a header is compiled once for each file that includes it.
        if (seen_.insert(current_->symbol + describe(*current_)).second) {
            kernels_.push_back(std::move(*current_));
        }
        current_.reset();
    }

    void read_ptxas() {
        if (constexpr std::string_view words = "compiling entry function "; has(words)) {
            std::string_view symbol = after(words);
            const size_t target = to_lower(symbol).rfind(" for ");
            const std::string arch =
                target == std::string::npos ? "" : architecture_in(to_lower(symbol.substr(target)), "sm_");
            symbol = symbol.substr(0, target);
            // Quotes may have been made typographic on the way.
            const auto is_quote = [](char letter) {
                return letter == '\'' || letter == '"' || (letter & 0x80) != 0;
            };
            while (!symbol.empty() && is_quote(symbol.front())) {
                symbol.remove_prefix(1);
            }
            while (!symbol.empty() && is_quote(symbol.back())) {
                symbol.remove_suffix(1);
            }
            open(symbol, arch, Vendor::nvidia);
        } else if (constexpr std::string_view properties = "function properties for "; has(properties)) {
            in_other_function_ = !current_ || after(properties) != current_->symbol;
        } else if (has("bytes stack frame") && current_ && !in_other_function_) {
            current_->stack_bytes = number_before(" bytes stack frame").value_or(0);
            current_->spill_bytes = number_before(" bytes spill stores").value_or(0);
        } else if (has("used ") && has(" registers") && is_usage_line()) {
            if (!current_ || has_registers_) {
                open("", "", Vendor::nvidia); // People often paste this line alone.
            }
            has_registers_ = true;
            current_->regs = number_before(" registers").value_or(0);
            current_->barriers = number_before(" barriers");
            current_->smem_bytes = number_before(" bytes smem").value_or(0);
            current_->stack_bytes = number_before(" bytes lmem").value_or(current_->stack_bytes);
        }
    }

    [[nodiscard]] bool is_usage_line() const {
        const std::string_view count = after("used ");
        return !has("nvlink") && !count.empty() &&
               std::isdigit(static_cast<unsigned char>(count.front())) != 0;
    }

    void read_cuobjdump() {
        if (has("arch = ") || has("arch=")) {
            if (std::string arch = architecture_in(lower_, "sm_"); !arch.empty()) {
                dump_arch_ = std::move(arch);
            }
        } else if (lower_.starts_with("function ") && trim(line_).ends_with(':')) {
            const std::string_view symbol = after("function ");
            open(trim(symbol.substr(0, symbol.size() - 1)), dump_arch_, Vendor::nvidia);
        } else if (has("reg:") && has("shared:")) {
            if (!current_ || has_registers_) {
                open("", dump_arch_, Vendor::nvidia);
            }
            has_registers_ = true;
            current_->regs = number_after("reg:").value_or(0);
            current_->stack_bytes = number_after("stack:").value_or(0);
            current_->smem_bytes = number_after("shared:").value_or(0);
            // From sm_90 on, the figure includes the driver's reserve.
            const Architecture* arch = find_architecture(dump_arch_);
            if (!dump_arch_.empty() && parse_number(dump_arch_.substr(3)) >= 90.0) {
                const int reserve = arch != nullptr ? arch->smem_reserved : 1024;
                if (current_->smem_bytes >= reserve) {
                    current_->smem_bytes -= reserve;
                }
            }
        }
    }

    void read_hip() {
        if (has("offload-arch") || has("mcpu")) {
            // With several targets, the remarks do not say which one they are for.
            const bool several = lower_.find("gfx") != lower_.rfind("gfx");
            hip_arch_ = several ? "" : architecture_in(lower_, "gfx");
        }
        if (constexpr std::string_view words = "function name: "; has(words)) {
            const std::string_view symbol = after(words);
            open(trim(symbol.substr(0, symbol.find(" [-"))), hip_arch_, Vendor::amd);
        }
        if (!current_ || current_->vendor != Vendor::amd) {
            return;
        }
        if (const auto vgprs = number_after("vgprs:")) {
            current_->regs = *vgprs;
            has_registers_ = true;
        } else if (const auto sgprs = number_after(has("totalsgprs:") ? "totalsgprs:" : "sgprs:")) {
            current_->sgprs = sgprs;
        } else if (const auto agprs = number_after("agprs:")) {
            current_->agprs = agprs;
        } else if (const auto lds = number_after("lds size [bytes/block]:")) {
            current_->smem_bytes = *lds;
        } else if (const auto scratch = number_after("scratchsize [bytes/lane]:")) {
            current_->stack_bytes = *scratch;
        } else if (const auto spilled = number_after("vgprs spill:")) {
            current_->spill_bytes = 4 * *spilled;
        }
    }

    std::string_view origin_;
    std::string line_;
    std::string lower_;
    size_t line_number_ = 0;
    std::string dump_arch_;
    std::string hip_arch_;
    std::optional<CompiledKernel> current_;
    size_t opened_on_ = 0;
    bool has_registers_ = false;
    bool in_other_function_ = false;
    std::set<std::string> seen_;
    std::vector<CompiledKernel> kernels_;
};

} // namespace

bool looks_like_compiler_output(std::string_view text) {
    const std::string lower = to_lower(text);
    const auto has = [&](std::string_view words) { return lower.find(words) != std::string::npos; };
    return has("compiling entry function") ||
           (has("used ") && has(" registers") && (has("ptxas") || has("mem"))) ||
           (has("reg:") && has("shared:")) || (has("function name:") && has("vgprs:"));
}

std::vector<CompiledKernel> parse_compiler_output(std::string_view text, std::string_view origin) {
    std::vector<CompiledKernel> kernels = CompilerLog(origin).read(text);
    if (kernels.empty()) {
        fail(ErrorKind::bad_input,
             "{} has no kernel's resources in it. Use the output of 'nvcc -Xptxas -v', 'cuobjdump "
             "-res-usage' or 'hipcc -Rpass-analysis=kernel-resource-usage'.",
             origin);
    }
    return kernels;
}

} // namespace smscope
