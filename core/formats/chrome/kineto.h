#pragma once

#include "core/formats/chrome/chrome_event.h"
#include "core/formats/profile/profile.h"

namespace smscope {

/// Gathers the PyTorch profiler's events, under their present and their older names.
class KinetoReader {
public:
    /// Any top-level member but the events.
    void read_member(std::string_view key, JsonValue& value, ChromeEvent& scratch);
    void read_slice(const ChromeEvent& event);
    Profile finish();

private:
    void read_device(const ChromeEvent& properties);
    void read_kernel(const ChromeEvent& event);
    void read_call(const ChromeEvent& event);
    Profile::Range range_of(const ChromeEvent& event);
    std::int64_t track_number(std::string_view id);
    std::int64_t device_of(const ChromeEvent& event);
    std::int64_t stream_of(const ChromeEvent& event);
    void shift_to_base();

    struct CallShape {
        Dim3 grid;
        Dim3 threads;
        int smem_bytes = 0;
    };

    Profile profile_;
    std::int64_t base_ns_ = 0;
    std::optional<std::int64_t> rank_;
    std::string host_pid_;
    /// AMD traces put a launch's shape on its call, if anywhere. By correlation id.
    std::unordered_map<std::int64_t, CallShape> call_shapes_;
    std::map<std::int64_t, int> implied_sms_;
};

} // namespace smscope
