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
    /// What the file says of a GPU. What that means depends on the vendor, which only the whole file tells.
    struct DeviceProperties {
        std::string name;
        std::string target; ///< AMD's, such as "gfx942".
        int major = 0;
        int minor = 0;
        int sms = 0;
        int threads_per_sm = 0;

        bool operator==(const DeviceProperties&) const = default;
    };

    /// HIP's calls have a launch's shape.
    struct CallShape {
        std::optional<Dim3> grid;
        std::optional<Dim3> threads;
        int smem_bytes = 0;
        bool counts_work_items = false; ///< In its grid, and in its kernel's.
    };

    void read_device(const ChromeEvent& properties);
    void read_kernel(const ChromeEvent& event);
    void read_call(const ChromeEvent& event);
    void read_copy(const ChromeEvent& event);
    void read_sync(const ChromeEvent& event);
    Profile::Range range_of(const ChromeEvent& event);
    std::int64_t track_number(std::string_view id);
    std::int64_t device_of(const ChromeEvent& event);
    std::int64_t stream_of(const ChromeEvent& event);

    void shift_to_base();
    void take_shapes_from_calls();
    void place_events_without_device();
    [[nodiscard]] Device described_device(std::int64_t id) const;

    Profile profile_;
    std::int64_t base_ns_ = 0;
    std::optional<std::int64_t> rank_;
    std::string host_pid_;
    bool is_amd_ = false;
    std::map<std::int64_t, DeviceProperties> properties_;
    std::unordered_map<std::int64_t, CallShape> call_shapes_; ///< By correlation id.
    std::map<std::int64_t, int> implied_sms_;
};

} // namespace smscope
