#pragma once

#include "core/base/error.h"
#include "core/base/note.h"

#include <gmock/gmock.h>

namespace smscope::test {

/// What the command line says of the Error that `action` throws; empty if it throws none.
template <typename Action>
std::string error_message(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return worded(error, Voice::command_line);
    }
    return {};
}

/// What the command line says of the notes.
inline std::vector<std::string> sentences(const std::vector<Note>& notes) {
    return worded(notes, Voice::command_line);
}

template <typename... Parts>
auto mentions(Parts... parts) {
    return testing::AllOf(testing::HasSubstr(parts)...);
}

} // namespace smscope::test
