#pragma once

#include "core/trace/out_of_line.h"
#include "core/trace/shared_text.h"

#include <map>

namespace smscope {

using OtherTags = OutOfLine<std::map<std::string, SharedText>>;

/// Text to group and filter launches by. Each is empty when unknown.
struct Tags {
    SharedText full_name;    ///< The kernel's declaration, when the launch's name is shorter.
    SharedText workload;     ///< What a scenario's launch ran.
    SharedText op;           ///< The framework's operator that launched it.
    SharedText input_shapes; ///< The operator's.
    SharedText range;        ///< The innermost named range of the host around the launch.
    SharedText outer_ranges; ///< Those around that one, outermost first: "step 3 > forward".
    OtherTags others;        ///< From a file, with keys that we do not know.

    /// Those that are set, by their keys in files and reports.
    [[nodiscard]] std::map<std::string, std::string> by_key() const;
    void set(std::string_view key, SharedText text);

    bool operator==(const Tags&) const = default;
};

} // namespace smscope
