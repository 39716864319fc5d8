#pragma once

#include <memory>
#include <utility>

namespace smscope {

/// A value that is usually left at its default, and then costs one pointer. It copies and compares as the
/// value does. Read it through `->`, which never fails; write it through `edit()`.
template <typename T>
class OutOfLine {
public:
    OutOfLine() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): it stands in for the value
    OutOfLine(T value) : value_(std::make_unique<T>(std::move(value))) {}
    OutOfLine(const OutOfLine& other) : value_(other.value_ ? std::make_unique<T>(*other.value_) : nullptr) {}
    OutOfLine(OutOfLine&&) noexcept = default;
    OutOfLine& operator=(OutOfLine other) noexcept {
        value_ = std::move(other.value_);
        return *this;
    }
    ~OutOfLine() = default;

    const T& operator*() const {
        static const T unset{};
        return value_ ? *value_ : unset;
    }
    const T* operator->() const { return &**this; }

    T& edit() {
        if (!value_) {
            value_ = std::make_unique<T>();
        }
        return *value_;
    }

    bool operator==(const OutOfLine& other) const { return value_ == other.value_ || **this == *other; }

private:
    std::unique_ptr<T> value_;
};

} // namespace smscope
