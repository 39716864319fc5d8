#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace smscope {

/// Numbers in ascending order, which tell how many lie below a value, and what those add up to, by looking
/// at only a few of them. About 4.75 bytes a number.
class SortedOffsets {
public:
    SortedOffsets() = default;
    /// In any order. Linear in their count.
    explicit SortedOffsets(std::vector<std::uint32_t> offsets);

    [[nodiscard]] bool empty() const { return offsets_.empty(); }
    [[nodiscard]] std::uint32_t largest() const { return offsets_.back(); }
    [[nodiscard]] size_t count_below(double offset) const;
    [[nodiscard]] std::uint64_t sum_of_first(size_t count) const;
    /// Asks the processor for all the memory that these queries will need, so that it waits only once.
    void prefetch(std::span<const double> wanted) const;

private:
    static constexpr size_t group_size = 16;

    struct Shortcuts {
        /// Of the offsets before each group.
        std::vector<std::uint64_t> sums;
        /// How many offsets lie below each multiple of 2^bucket_bits. A bucket holds about a group.
        std::vector<std::uint32_t> buckets;
        int bucket_bits = 0;

        explicit Shortcuts(std::span<const std::uint32_t> offsets);
        [[nodiscard]] size_t bucket_of(double offset) const;
    };

    std::vector<std::uint32_t> offsets_;
    std::unique_ptr<const Shortcuts> shortcuts_; ///< Null for less than a group.
};

} // namespace smscope
