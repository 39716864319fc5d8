#pragma once

#include "core/base/dim3.h"

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace smscope {

/// What a block CSV or a Chrome trace says of a launch or a device besides its blocks, as keys and texts.
/// Keys are looked up by their plain_name(). A look-up fails, naming the key, if the text is not of its kind.
struct Details {
    std::vector<std::pair<std::string, std::string>> entries;

    /// "grid=64 block=16x16 name=the rest of the line"
    static Details parse(std::string_view line);
    [[nodiscard]] std::string to_line() const;

    void add(const char* key, const auto& value) { entries.emplace_back(key, fmt::format("{}", value)); }
    template <typename T>
    void add(const char* key, const std::optional<T>& value) {
        if (value) {
            add(key, *value);
        }
    }
    void add_if(bool worth_saying, const char* key, const auto& value) {
        if (worth_saying) {
            add(key, value);
        }
    }

    /// Empty if the key is absent.
    [[nodiscard]] std::string_view text(std::string_view key) const;
    [[nodiscard]] std::optional<std::int64_t> number(std::string_view key, std::int64_t least,
                                                     std::int64_t most) const;
    [[nodiscard]] std::optional<int> small_number(std::string_view key, int least, int most) const;
    /// Whether the key is there, as 1.
    [[nodiscard]] bool flag(std::string_view key) const { return number(key, 0, 1) == 1; }
    [[nodiscard]] std::optional<Dim3> shape(std::string_view key) const;
    /// Of shared memory: "48K".
    [[nodiscard]] std::optional<int> bytes(std::string_view key) const;
};

} // namespace smscope
