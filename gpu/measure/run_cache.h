#pragma once

#include <map>
#include <memory>
#include <string>

namespace smscope {

/// Keeps what recent runs made, so that turning one knob redoes only what that knob changes.
template <typename T>
class RunCache {
public:
    /// An entry goes once this many runs in a row have not used it.
    explicit RunCache(int idle_runs) : idle_runs_(idle_runs) {}

    /// `make` returns a unique_ptr<T>. The reference holds until the next begin_run().
    template <typename Make>
    T& get(const std::string& key, Make make) {
        auto found = entries_.find(key);
        if (found == entries_.end()) {
            found = entries_.emplace(key, Entry{make()}).first;
        }
        found->second.last_run = run_;
        return *found->second.value;
    }

    void begin_run() {
        std::erase_if(entries_,
                      [&](const auto& entry) { return run_ - entry.second.last_run >= idle_runs_; });
        ++run_;
    }

private:
    struct Entry {
        std::unique_ptr<T> value;
        long last_run = 0;
    };

    std::map<std::string, Entry> entries_;
    int idle_runs_;
    long run_ = 0;
};

} // namespace smscope
