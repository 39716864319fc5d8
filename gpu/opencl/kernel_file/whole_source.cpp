#include "gpu/opencl/kernel_file/whole_source.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/scenario/kernel_sources.h"
#include "gpu/kernel_file/source_text.h"

#include <algorithm>

namespace smscope::opencl {
namespace {

/// Headers that include each other many times over would fill the memory.
constexpr size_t most_source_bytes = 64 << 20;

std::string line_marker(size_t line, const std::filesystem::path& file) {
    std::string quoted;
    for (const char letter : printable(file.string())) {
        quoted += letter == '"' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
    }
    return fmt::format("#line {} \"{}\"\n", line, quoted);
}

bool is_pragma_once(std::string_view line) {
    std::string letters(line);
    std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; });
    return letters == "#pragmaonce";
}

class SourceWriter {
public:
    explicit SourceWriter(const Launch& launch) : launch_(launch) {}

    void add(const std::filesystem::path& file) {
        const std::string text = read_text_file(file);
        const std::string code = without_comments(text);
        const std::vector<std::string_view> lines = split(text, '\n');
        const std::vector<std::string_view> code_lines = split(code, '\n');
        const bool is_once = std::ranges::any_of(code_lines, is_pragma_once);
        if (is_once) {
            source += fmt::format("#ifndef SMSCOPE_ONCE_{0}\n#define SMSCOPE_ONCE_{0}\n",
                                  std::filesystem::hash_value(file));
        }
        source += line_marker(1, file);
        open_files_.push_back(file);
        for (size_t i = 0; i < lines.size(); ++i) {
            const bool is_directive = trim(code_lines[i]).starts_with('#');
            const auto header =
                is_directive ? included_files(lines[i], file, launch_) : std::vector<std::filesystem::path>{};
            if (header.empty()) {
                source.append(lines[i]).push_back('\n');
            } else {
                add_header(header.front(), lines[i], line_marker(i + 1, file));
            }
        }
        open_files_.pop_back();
        source += is_once ? "#endif\n" : "";
    }

    std::string source;

private:
    /// `marker` names the line of the #include.
    void add_header(const std::filesystem::path& header, std::string_view line, const std::string& marker) {
        if (source.size() > most_source_bytes) {
            fail(ErrorKind::bad_input, "With its includes, the kernel file is over the limit of {}.",
                 format_bytes(most_source_bytes));
        }
        // A header that includes itself has a guard, which leaves nothing of it the second time.
        if (std::ranges::find(open_files_, header) == open_files_.end()) {
            add(header);
        }
        // A comment may begin after the name, and go on below.
        const size_t name_end = line.find_first_of("\">", line.find_first_of("\"<") + 1) + 1;
        source.append(marker).append(line.substr(name_end)).push_back('\n');
    }

    const Launch& launch_;
    std::vector<std::filesystem::path> open_files_;
};

} // namespace

std::string whole_source(const Launch& launch) {
    SourceWriter writer(launch);
    writer.add(std::filesystem::path(kernel_file_of(launch).path).lexically_normal());
    return std::move(writer.source);
}

} // namespace smscope::opencl
