#pragma once

#include "core/base/error.h"

#include <gmock/gmock.h>

namespace smscope::test {

/// The message of the Error that `action` throws; empty if it throws none.
template <typename Action>
std::string error_message(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

template <typename... Parts>
auto mentions(Parts... parts) {
    return testing::AllOf(testing::HasSubstr(parts)...);
}

} // namespace smscope::test
