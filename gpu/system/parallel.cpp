#include "gpu/system/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace smscope {

void for_each_index(size_t count, std::string_view stage, const Progress& progress,
                    const std::function<void(size_t)>& work) {
    std::atomic<size_t> next = 0;
    const auto run = [&](const Progress& reporter) {
        try {
            for (size_t index = next++; index < count; index = next++) {
                reporter.step(double(index) / double(count), stage);
                work(index);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min<size_t>({std::thread::hardware_concurrency(), 16, count})) {
        helpers.push_back(std::async(std::launch::async, run, Progress{}));
    }
    run(progress);
    for (auto& helper : helpers) {
        helper.get();
    }
}

} // namespace smscope
