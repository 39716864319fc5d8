#pragma once

#include "gpu/cuda/inject/exchange/hook_records.h"

#include <cstdint>
#include <cstring>
#include <string_view>

namespace smscope::hooks {

/// Reads a launch's records, whatever their length.
class RecordView {
public:
    RecordView(std::string_view bytes, size_t bytes_each) : bytes_(bytes), stride_(bytes_each) {}

    [[nodiscard]] size_t size() const { return bytes_.size() / stride_; }
    [[nodiscard]] bool has_clocks() const { return stride_ > sizeof(std::uint64_t); }
    /// The words that it lacks are zero.
    [[nodiscard]] BlockRecord operator[](size_t index) const {
        BlockRecord record{};
        std::memcpy(&record, bytes_.data() + index * stride_, stride_);
        return record;
    }

private:
    std::string_view bytes_;
    size_t stride_;
};

/// The time in a record's first word, which keeps only its low bits: right within 39 hours of `near_ns`.
inline std::int64_t start_ns_of(std::uint64_t word, std::int64_t near_ns) {
    const std::uint64_t near_word = static_cast<std::uint64_t>(near_ns) << timer_shift;
    return near_ns + (static_cast<std::int64_t>(word - near_word) >> timer_shift);
}

} // namespace smscope::hooks
