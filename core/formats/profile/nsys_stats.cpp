#include "core/formats/profile/nsys_stats.h"

#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/device/catalogue.h"
#include "core/formats/csv/csv_table.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/names.h"
#include "core/formats/input/written_number.h"
#include "core/formats/profile/profile.h"

#include <algorithm>
#include <array>

namespace smscope {
namespace {

std::optional<CsvTable> nsys_stats_table(InputFile& file) {
    return CsvTable::find(file.text(), file.origin(), {"start", "duration", "grdx", "blkx"});
}

/// A column of times or sizes, in the unit that its title gives.
class NsysQuantity {
public:
    NsysQuantity(const CsvTable& table, std::string_view name)
        : table_(table), column_(table.column({name})) {
        // The units of --timeunit and of --format csv:mem=, in nanoseconds or bytes.
        static const std::map<std::string, std::int64_t> units{{"", 1},
                                                               {"ns", 1},
                                                               {"nsec", 1},
                                                               {"us", 1000},
                                                               {"usec", 1000},
                                                               {"ms", 1'000'000},
                                                               {"msec", 1'000'000},
                                                               {"s", 1'000'000'000},
                                                               {"sec", 1'000'000'000},
                                                               {"b", 1},
                                                               {"kb", 1000},
                                                               {"mb", 1'000'000},
                                                               {"gb", 1'000'000'000},
                                                               {"kib", 1 << 10},
                                                               {"mib", 1 << 20},
                                                               {"gib", 1 << 30}};
        const auto found = units.find(plain_name(table.unit(column_)));
        if (found == units.end()) {
            table.fail_here(fmt::format("the unit {} is unknown.", excerpt(table.unit(column_))));
        }
        unit_ = found->second;
    }

    [[nodiscard]] int column() const { return column_; }
    /// Sizes are printed with three decimals.
    [[nodiscard]] std::int64_t step() const { return unit_ / 1000; }

    [[nodiscard]] std::int64_t read(std::int64_t most) const {
        if (unit_ == 1) {
            return within(table_.scaled(column_, 0), most);
        }
        constexpr std::int64_t billion = 1'000'000'000;
        const std::int64_t billionths = table_.scaled(column_, 9);
        return within(billionths / billion * unit_ + (billionths % billion * unit_ + billion / 2) / billion,
                      most);
    }

    /// 0 for an empty cell.
    [[nodiscard]] std::int64_t read_bytes(std::int64_t most) const {
        return table_.text(column_).empty() ? 0 : unrounded_bytes(read(most), step());
    }

private:
    [[nodiscard]] std::int64_t within(std::int64_t value, std::int64_t most) const {
        if (value > most) {
            table_.fail_here(fmt::format("{} is too large a number.", excerpt(table_.text(column_))));
        }
        return value;
    }

    const CsvTable& table_;
    int column_;
    std::int64_t unit_ = 1;
};

class NsysStatsReader {
public:
    explicit NsysStatsReader(CsvTable& table) : table_(table) {}

    [[nodiscard]] int smem_step() const { return static_cast<int>(dynamic_smem_.step()); }

    Profile read(const Progress& progress) {
        // What follows a remark is another report's table.
        for (size_t count = 0; table_.next() && !table_.is_remark(); ++count) {
            if (count % 16384 == 0) {
                progress.step(table_.fraction_read(), "Reading rows");
            }
            table_.require_every_cell();
            table_.require_unrounded(start_.column());
            const Ticks start = start_.read(max_imported_number / 2);
            const TimeRange time{start, start + duration_.read(max_imported_number / 2)};
            if (!table_.text(bytes_.column()).empty() || table_.text(name_).starts_with("[CUDA ")) {
                read_copy(time);
            } else {
                read_kernel(time);
            }
        }
        profile_.process_name = "process";
        profile_.how_to_record = "Record with CUDA tracing on: nsys profile -t cuda,nvtx.";
        return std::move(profile_);
    }

private:
    [[nodiscard]] std::optional<Dim3> shape_in(const CsvTable::ShapeColumns& columns) const {
        const Dim3 shape = table_.shape(columns);
        return shape.count() > 0 ? std::optional(shape) : std::nullopt;
    }

    /// From "NVIDIA A100-SXM4-40GB (0)", or a bare number where the report lacks the name.
    std::int64_t read_device() {
        const std::string_view cell = table_.text(device_);
        const size_t open = cell.ends_with(')') ? cell.rfind('(') : std::string_view::npos;
        const bool has_name = open != std::string_view::npos;
        const auto number =
            whole_number_in(has_name ? cell.substr(open + 1, cell.size() - open - 2) : cell, 0, max_sm_count);
        const std::int64_t id = number.value_or(0);
        if (!profile_.devices.contains(id) && (has_name || !number) && !cell.empty()) {
            profile_.devices[id] = describe_device(trim(cell.substr(0, open)), "", 0);
        }
        return id;
    }

    void read_kernel(TimeRange time) {
        Profile::Kernel& kernel = profile_.kernels.emplace_back();
        kernel.time = time;
        kernel.device = read_device();
        kernel.stream = table_.count(stream_, max_imported_number);
        kernel.name = profile_.texts.id_of(table_.text(name_));
        kernel.grid = shape_in(grid_);
        if (const auto threads = shape_in(block_)) {
            kernel.shape =
                BlockShape{.threads = *threads,
                           .regs = static_cast<int>(table_.count(registers_, max_imported_registers)),
                           .smem_bytes = static_cast<int>(static_smem_.read_bytes(max_imported_smem_bytes) +
                                                          dynamic_smem_.read_bytes(max_imported_smem_bytes))};
        }
        if (table_.count(green_context_, max_imported_number) > 0) {
            add_once(profile_.notes, {NoteCode::green_context_size_unknown});
        }
    }

    void read_copy(TimeRange time) {
        // As PyTorch would name it: "[CUDA memcpy Host-to-Device] (Pinned -> Device)".
        const std::string_view name = table_.text(name_);
        CopyRoute route =
            route_in_name(fmt::format("{} ({} -> {})", name, table_.text(from_), table_.text(to_)));
        if (route.direction == CopyDirection::fill) {
            route = {.direction = route.direction, .to = route.from};
        } else if (name.find("Unified") != std::string_view::npos) {
            route.from = route.to = MemoryKind::managed;
        }
        profile_.copies.push_back({.time = time,
                                   .device = read_device(),
                                   .stream = table_.count(stream_, max_imported_number),
                                   .bytes = bytes_.read_bytes(max_imported_number / 2),
                                   .route = route});
    }

    CsvTable& table_;
    Profile profile_;
    NsysQuantity start_{table_, "start"};
    NsysQuantity duration_{table_, "duration"};
    NsysQuantity static_smem_{table_, "stcsmem"};
    NsysQuantity dynamic_smem_{table_, "dymsmem"};
    NsysQuantity bytes_{table_, "bytes"};
    CsvTable::ShapeColumns grid_ = table_.shape_columns("grd");
    CsvTable::ShapeColumns block_ = table_.shape_columns("blk");
    int registers_ = table_.column({"regtrd"});
    int from_ = table_.column({"srcmemkd"});
    int to_ = table_.column({"dstmemkd"});
    int device_ = table_.column({"device"});
    int green_context_ = table_.column({"greenctx"});
    int stream_ = table_.column({"strm"});
    int name_ = table_.column({"name"});
};

} // namespace

bool is_nsys_stats_csv(InputFile& file) {
    return nsys_stats_table(file).has_value();
}

Imported read_nsys_stats_csv(InputFile& file, const OpenOptions& /*options*/) {
    CsvTable table = nsys_stats_table(file).value();
    NsysStatsReader reader(table);
    Imported imported = import_profile(reader.read(file.progress()), file.origin(), file.progress());
    imported.smem_step = reader.smem_step();
    return imported;
}

} // namespace smscope
