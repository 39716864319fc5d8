#pragma once

#include "core/base/remedy.h"

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace smscope {

enum class ErrorKind { usage, bad_input, does_not_fit, io, no_gpu, gpu_fault, timeout, link, cancelled };

/// The one error type. Its message names the thing and the limit. Where the way out is a flag or a button,
/// that is its remedy, and whoever shows the error calls worded().
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message, Remedy remedy = {})
        : std::runtime_error(message), kind_(kind), remedy_(std::move(remedy)) {}

    [[nodiscard]] ErrorKind kind() const { return kind_; }
    [[nodiscard]] const Remedy& remedy() const { return remedy_; }

    /// The same error, as "PLACE: message".
    [[nodiscard]] Error within(std::string_view place) const {
        return {kind_, std::string(place) + ": " + what(), remedy_};
    }

private:
    ErrorKind kind_;
    Remedy remedy_;
};

/// The message, and then the remedy's advice.
inline std::string worded(const Error& error, Voice voice) {
    return with_advice(error.what(), error.remedy(), voice);
}

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
    throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, Remedy remedy, fmt::format_string<Args...> format, Args&&... args) {
    throw Error(kind, fmt::format(format, std::forward<Args>(args)...), std::move(remedy));
}

} // namespace smscope
