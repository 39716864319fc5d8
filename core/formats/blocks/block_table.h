#pragma once

#include "core/formats/blocks/details.h"
#include "core/formats/blocks/inner_rows.h"
#include "core/formats/import/imported.h"

#include <memory>

namespace smscope {

/// Gathers rows of blocks, in any order, into launches. Its errors name the file and the line.
class BlockTable {
public:
    explicit BlockTable(std::string origin) : origin_(std::move(origin)) {}

    struct Row {
        size_t line = 0;
        std::int64_t sm = 0;
        std::int64_t simd = 0;
        TimeRange time;
        std::optional<Dim3> position; ///< (index, 0, 0) for a linear index; empty to number by row.
        std::optional<TimeRange> clocks;
    };

    /// A handle for the launch with this index, name and device, made at first use.
    size_t launch_of(std::optional<std::int64_t> index, std::string_view name, std::int64_t device = 0);
    LaunchTrace& launch(size_t handle) { return entries_[handle].launch; }
    [[nodiscard]] size_t launch_count() const { return entries_.size(); }
    void add(size_t handle, const Row& row);
    /// A warp or a range, in the block at `row.position`. A block with no row of its own spans what is in it.
    void add_inner(size_t handle, const Row& row, const InnerPart& part);

    void describe_launch(size_t handle, const Details& details, size_t line);
    /// For details that name their launch by "index" or "name", before or after its rows.
    void describe_named_launch(Details details, size_t line);
    void describe_device(const Details& details, size_t line);
    /// A number about the first device that was described.
    [[nodiscard]] std::optional<std::int64_t> device_number(std::string_view key) const;

    Imported finish(TimeUnit unit);

private:
    struct Entry {
        std::optional<std::int64_t> index;
        std::string key_name;
        std::int64_t device = 0;
        LaunchTrace launch;
        std::vector<std::uint32_t> lines; ///< Of each block, for errors.
        std::vector<Dim3> positions;      ///< Empty while every row has y and z at 0.
        std::unique_ptr<InnerRows> inner;
    };

    void check_row(const Row& row, std::string_view what) const;
    void join_nameless_inner_rows();
    void add_implied_blocks(size_t handle);
    void apply_named_details();
    void number_blocks(Entry& entry) const;
    void sort_blocks(Entry& entry) const;
    void check_time_span() const;

    std::string origin_;
    TextPool names_;
    std::vector<Entry> entries_;
    std::map<std::tuple<std::optional<std::int64_t>, std::string, std::int64_t>, size_t> handles_;
    size_t last_handle_ = 0;
    size_t last_added_ = 0;
    bool interleaved_ = false; ///< Some launch's rows do not all stand together.
    bool numbered_by_row_ = false;
    bool blocks_span_ranges_ = false;
    std::vector<std::pair<Details, size_t>> named_details_;
    std::map<std::int64_t, Device> devices_;
    Details first_device_details_;
};

} // namespace smscope
