#include "core/text/note_lines.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace smscope {

std::vector<std::string> note_lines(const Trace& trace, Voice voice) {
    std::map<Note, std::int64_t> launches_with;
    for (const LaunchTrace& launch : trace.launches) {
        for (const Note& note : launch.notes) {
            ++launches_with[note];
        }
    }
    std::vector<std::string> lines;
    std::set<Note> listed;
    for (const Note& note : trace.notes) {
        if (listed.insert(note).second) {
            lines.push_back("Note: " + worded(note, voice));
        }
    }
    for (const LaunchTrace& launch : trace.launches) {
        for (const Note& note : launch.notes) {
            if (!listed.insert(note).second) {
                continue;
            }
            const std::int64_t others = launches_with[note] - 1;
            lines.push_back(fmt::format("{}{}: {}", printable(launch.name),
                                        others > 0 ? " and " + format_count(others) + " more" : "",
                                        worded(note, voice)));
        }
    }
    return lines;
}

std::vector<std::string> note_lines(const Trace& a, std::string_view name_a, const Trace& b,
                                    std::string_view name_b, Voice voice) {
    const std::vector<std::string> lines_a = note_lines(a, voice);
    const std::vector<std::string> lines_b = note_lines(b, voice);
    const std::set<std::string_view> in_a(lines_a.begin(), lines_a.end());
    const std::set<std::string_view> in_b(lines_b.begin(), lines_b.end());
    std::vector<std::string> lines;
    std::ranges::copy_if(lines_a, std::back_inserter(lines),
                         [&](const std::string& line) { return in_b.contains(line); });
    const auto add_own = [&](std::string_view name, const std::vector<std::string>& own,
                             const std::set<std::string_view>& other) {
        for (const std::string& line : own) {
            if (!other.contains(line)) {
                lines.push_back(fmt::format("{}: {}", printable(name), line));
            }
        }
    };
    add_own(name_a, lines_a, in_b);
    add_own(name_b, lines_b, in_a);
    return lines;
}

} // namespace smscope
