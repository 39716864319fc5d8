#include "gpu/cuda/record/self_test_cache.h"

#include "core/base/file.h"
#include "core/base/json.h"

#include <fmt/core.h>

#include <cstdlib>

namespace smscope {
namespace {

/// Where a pass is remembered. Empty if the user has no cache.
std::filesystem::path cache_file(const std::string& subject) {
    const std::string name = fmt::format("smscope/self-test-{:016x}.json", std::hash<std::string>{}(subject));
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') {
        return std::filesystem::path(cache) / name;
    }
    const char* home = std::getenv("HOME");
    return home != nullptr ? std::filesystem::path(home) / ".cache" / name : "";
}

} // namespace

std::optional<RecorderCost> remembered_cost(const std::string& subject) {
    try {
        const Json saved = parse_json(read_file(cache_file(subject)), "The cache");
        if (saved.at("subject") == subject) {
            return RecorderCost{.host_ns_per_launch = saved.at("host_ns_per_launch"),
                                .gpu_ns_per_launch = saved.at("gpu_ns_per_launch"),
                                .gpu_ns_per_block = saved.at("gpu_ns_per_block")};
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the test is simply run again
    }
    return std::nullopt;
}

void remember_cost(const std::string& subject, const RecorderCost& cost) {
    try {
        std::filesystem::create_directories(cache_file(subject).parent_path());
        write_file(cache_file(subject), dump_json({{"subject", subject},
                                                   {"host_ns_per_launch", cost.host_ns_per_launch},
                                                   {"gpu_ns_per_launch", cost.gpu_ns_per_launch},
                                                   {"gpu_ns_per_block", cost.gpu_ns_per_block}},
                                                  2));
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the test is simply run again
    }
}

} // namespace smscope
