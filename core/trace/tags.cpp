#include "core/trace/tags.h"

#include <array>

namespace smscope {
namespace {

constexpr std::array<std::pair<std::string_view, SharedText Tags::*>, 6> known_tags{{
    {"full_name", &Tags::full_name},
    {"workload", &Tags::workload},
    {"operator", &Tags::op},
    {"input_shapes", &Tags::input_shapes},
    {"range", &Tags::range},
    {"outer_ranges", &Tags::outer_ranges},
}};

} // namespace

std::map<std::string, std::string> Tags::by_key() const {
    std::map<std::string, std::string> all(others->begin(), others->end());
    for (const auto& [key, tag] : known_tags) {
        if (!(this->*tag).empty()) {
            all.emplace(key, (this->*tag).str());
        }
    }
    return all;
}

void Tags::set(std::string_view key, SharedText text) {
    for (const auto& [known_key, tag] : known_tags) {
        if (key == known_key) {
            this->*tag = std::move(text);
            return;
        }
    }
    others.edit()[std::string(key)] = std::move(text);
}

} // namespace smscope
