#pragma once

#include "core/trace/trace.h"

#include <utility>

namespace smscope {

/// What a block CSV or a Chrome trace says of a launch or a device besides its blocks, as (key, text).
/// docs/importing.md lists the keys. Unknown ones are skipped.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// "grid=64 block=16x16 name=the rest of the line"
Facts parse_facts(std::string_view text);
std::string facts_text(const Facts& facts);

/// `key` is a plain_name().
std::optional<std::string_view> find_fact(const Facts& facts, std::string_view key);
/// Fails, naming the key, unless the fact is absent or a whole number in the range.
std::optional<std::int64_t> number_fact(const Facts& facts, std::string_view key, std::int64_t least,
                                        std::int64_t most);

Facts launch_facts(const LaunchTrace& launch);
void apply_launch_facts(const Facts& facts, LaunchTrace& launch);

Facts device_facts(const Trace& trace, size_t device);
Device device_from_facts(const Facts& facts);

/// The extents in "256", "16x16", "[16, 16, 1]" or "(16,16)". Those left out are `missing`.
std::optional<Dim3> parse_extents(std::string_view text, std::uint32_t missing = 1);
Source parse_source(std::string_view text);

/// A device of which a file tells nothing.
Device unknown_device();

} // namespace smscope
