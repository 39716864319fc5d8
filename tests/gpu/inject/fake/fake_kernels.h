#pragma once

#include "gpu/cuda/twin/records.h"

#include <string>

// What the fake GPU's kernels write. Each warp lasts warp_ns, and warp W starts W * warp_stagger_ns after the
// first. In a kernel with a loop, each warp of block B makes first_turns + B turns of turn_ns. In one that
// waits for its predecessor, it waits for wait_ns. In one with phases it has one, "work", of phase_ns and
// numbered B.

namespace smscope::fake {

inline constexpr std::int64_t warp_ns = 64'000;
inline constexpr std::int64_t warp_stagger_ns = 32;
inline constexpr unsigned first_turns = 3;
inline constexpr std::int64_t turn_ns = 128;
inline constexpr std::int64_t wait_ns = 4'096;
inline constexpr std::int64_t phase_ns = 2'048;

struct FakeGrid {
    unsigned blocks = 0;
    unsigned warps_per_block = 0;
};

std::int64_t gpu_now_ns();

/// What a twin's machine code says of it. So a host that expects other records than it writes is found out.
class FakeTwin {
public:
    FakeTwin(const std::string& image, const std::string& kernel);

    [[nodiscard]] size_t added_index() const { return added_index_; }
    [[nodiscard]] size_t added_bytes() const { return added_bytes_; }
    /// `added` points at its added parameter.
    void run(FakeGrid grid, const void* added) const;

private:
    void write_inner_stamps(char* record, unsigned block, std::int64_t start_ns) const;

    size_t added_index_ = 0;
    size_t added_bytes_ = 0;
    size_t record_bytes_ = 0;
    bool has_record_for_each_warp_ = false;
    bool waits_ = false;
};

/// For a kernel with the PTX probe.
void write_probe_records(FakeGrid grid, std::int64_t start_ns, void* records);
void write_phases(FakeGrid grid, std::int64_t start_ns, const twin::PhaseLog& log);

} // namespace smscope::fake
