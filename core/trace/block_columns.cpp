#include "core/trace/block_columns.h"

#include "core/base/error.h"
#include "core/trace/trace_json.h"

#include <algorithm>
#include <span>

namespace smscope {
namespace {

constexpr size_t max_varint_size = 10;

constexpr std::uint64_t columns_without_clocks = 5;
constexpr std::uint64_t columns_with_clocks = 7;

// Differences wrap around, so that any pair of values has one.
using Wrapping = std::uint64_t;

Wrapping zigzag(Wrapping difference) {
    return difference << 1 ^ (0 - (difference >> 63));
}

Wrapping unzigzag(Wrapping coded) {
    return coded >> 1 ^ (0 - (coded & 1));
}

char* put_varint(char* out, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        *out++ = static_cast<char>(value | 0x80);
    }
    *out++ = static_cast<char>(value);
    return out;
}

void append_varint(std::string& bytes, std::uint64_t value) {
    char coded[max_varint_size];
    bytes.append(coded, put_varint(coded, value));
}

std::uint64_t take_varint(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (size_t i = 0; i < bytes.size() && i < max_varint_size; ++i) {
        value |= std::uint64_t{static_cast<unsigned char>(bytes[i]) & 0x7FU} << (7 * i);
        if ((bytes[i] & 0x80) == 0) {
            bytes.remove_prefix(i + 1);
            return value;
        }
    }
    fail(ErrorKind::bad_input, "a column of blocks is cut short");
}

template <typename Item, typename Code>
void append_column(std::string& bytes, std::span<const Item> items, Code code) {
    std::string column(items.size() * max_varint_size, '\0');
    char* out = column.data();
    for (const Item& item : items) {
        out = put_varint(out, code(item));
    }
    append_varint(bytes, static_cast<std::uint64_t>(out - column.data()));
    bytes.append(column.data(), out);
}

template <typename Item, typename Member>
void append_differences(std::string& bytes, std::span<const Item> items, Member member) {
    append_column(bytes, items, [member, last = Wrapping{0}](const Item& item) mutable {
        const auto value = static_cast<Wrapping>(item.*member);
        return zigzag(value - std::exchange(last, value));
    });
}

template <typename Item>
void append_times(std::string& bytes, std::span<const Item> items) {
    append_differences(bytes, items, &Item::start);
    append_column(bytes, items, [](const Item& item) {
        return static_cast<Wrapping>(item.end) - static_cast<Wrapping>(item.start);
    });
}

std::string_view take_column(std::string_view& bytes) {
    const std::uint64_t size = take_varint(bytes);
    if (size > bytes.size()) {
        fail(ErrorKind::bad_input, "a column of blocks runs past its chunk");
    }
    const std::string_view column = bytes.substr(0, size);
    bytes.remove_prefix(size);
    return column;
}

template <typename Item, typename T>
void take_differences(std::string_view& bytes, std::span<Item> items, T Item::* member) {
    std::string_view column = take_column(bytes);
    Wrapping last = 0;
    for (Item& item : items) {
        last += unzigzag(take_varint(column));
        item.*member = static_cast<T>(last);
    }
}

template <typename Item>
void take_times(std::string_view& bytes, std::span<Item> items) {
    take_differences(bytes, items, &Item::start);
    std::string_view column = take_column(bytes);
    for (Item& item : items) {
        item.end = static_cast<Ticks>(static_cast<Wrapping>(item.start) + take_varint(column));
    }
}

void take_run(std::string_view& bytes, LaunchTrace& launch, size_t count, std::uint64_t columns) {
    const size_t first = launch.blocks.size();
    launch.blocks.resize(first + count);
    const std::span<Block> blocks = std::span(launch.blocks).subspan(first);
    take_differences(bytes, blocks, &Block::index);
    take_differences(bytes, blocks, &Block::sm);
    std::string_view simds = take_column(bytes);
    Wrapping simd = 0;
    for (Block& block : blocks) {
        simd += unzigzag(take_varint(simds));
        block.simd = static_cast<Simd>(simd);
    }
    take_times(bytes, blocks);
    const auto impossible = [](const Block& block) {
        return block.start < -max_ticks || block.end > max_ticks || block.end < block.start ||
               block.sm >= max_sm_count;
    };
    if (std::ranges::any_of(blocks, impossible)) {
        fail(ErrorKind::bad_input, "a block has an impossible time or SM");
    }
    std::uint64_t taken = columns_without_clocks;
    if (columns >= columns_with_clocks || !launch.clocks.empty()) {
        launch.clocks.resize(launch.blocks.size());
    }
    if (columns >= columns_with_clocks) {
        take_times(bytes, std::span(launch.clocks).subspan(first));
        taken = columns_with_clocks;
    }
    for (; taken < columns; ++taken) {
        take_column(bytes);
    }
}

} // namespace

void encode_block_run(std::string& bytes, size_t launch_index, const LaunchTrace& launch, size_t first,
                      size_t count) {
    const bool with_clocks = launch.clocks.size() == launch.blocks.size();
    append_varint(bytes, launch_index);
    append_varint(bytes, count);
    append_varint(bytes, with_clocks ? columns_with_clocks : columns_without_clocks);
    const auto blocks = std::span(launch.blocks).subspan(first, count);
    append_differences(bytes, blocks, &Block::index);
    append_differences(bytes, blocks, &Block::sm);
    append_column(bytes, blocks, [last = Wrapping{0}](const Block& block) mutable {
        const Wrapping simd = block.simd_or_zero();
        return zigzag(simd - std::exchange(last, simd));
    });
    append_times(bytes, blocks);
    if (with_clocks) {
        append_times(bytes, std::span(launch.clocks).subspan(first, count));
    }
}

size_t decode_block_runs(std::string_view bytes, std::vector<LaunchTrace>& launches) {
    size_t total = 0;
    while (!bytes.empty()) {
        const std::uint64_t index = take_varint(bytes);
        const std::uint64_t count = take_varint(bytes);
        const std::uint64_t columns = take_varint(bytes);
        if (index >= launches.size() || columns < columns_without_clocks ||
            count > bytes.size() / columns_without_clocks) {
            fail(ErrorKind::bad_input, "a run of blocks does not match its launch or its chunk");
        }
        LaunchTrace& launch = launches[index];
        const size_t before = launch.blocks.size();
        try {
            take_run(bytes, launch, count, columns);
        } catch (const Error&) {
            launch.blocks.resize(before);
            launch.clocks.resize(std::min(before, launch.clocks.size()));
            throw;
        }
        total += count;
    }
    return total;
}

} // namespace smscope
