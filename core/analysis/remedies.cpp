#include "core/analysis/remedies.h"

#include "core/analysis/residency_advice.h"
#include "core/base/math.h"
#include "core/base/units.h"
#include "core/scenario/resolve_launch.h"
#include "core/trace/launch_stats.h"

#include <algorithm>

namespace smscope {
namespace {

constexpr const char* fuller_sm_caveat = "Spin blocks keep their speed on a fuller SM; real ones may not.";

class OfferList {
public:
    explicit OfferList(const Suspect& suspect)
        : suspect_(suspect), scenario_(*suspect.trace.scenario),
          written_(scenario_.launches.at(suspect.index)), is_spin_(is_spin(written_)) {}

    void add_for(const Finding& finding) {
        const LaunchUse& use = suspect_.use;
        const std::int64_t whole_waves = use.slots > 0 ? round_down(use.blocks, use.slots) : 0;
        switch (finding.kind) {
        case FindingKind::tail:
        case FindingKind::imbalance:
            if (finding.kind == FindingKind::tail && whole_waves > 0 && whole_waves < use.blocks) {
                is_spin_ ? regrid(whole_waves) : drop_last_wave(whole_waves);
            }
            is_spin_ ? regrid(4 * use.blocks) : finer_blocks(finding.kind == FindingKind::imbalance);
            break;
        case FindingKind::small_grid:
            is_spin_ ? regrid(suspect_.device.sm_count) : finer_blocks(true);
            break;
        case FindingKind::block_start_rate:
            is_spin_ ? regrid(use.blocks / 8) : resize_block(4, 1);
            break;
        case FindingKind::low_occupancy:
            fit_many_more();
            larger_blocks();
            leave_to_near_cliff();
            break;
        case FindingKind::near_cliff:
            fit_more(nearby_gain(suspect_).value());
            break;
        case FindingKind::cluster_gaps:
            smaller_clusters();
            break;
        case FindingKind::carveout_conflict:
            same_carveout(finding.behind);
            break;
        case FindingKind::queued_behind:
            outrank(finding.behind.front());
            break;
        case FindingKind::gpu_idle:
            issue_earlier(finding.where);
            break;
        case FindingKind::probe_distortion:
            break;
        }
    }

    std::vector<Offer> remedies;

private:
    template <typename Value>
    [[nodiscard]] KnobChange knob(const char* key, const Value& value) const {
        return {suspect_.index, key, fmt::format("{}", value)};
    }

    [[nodiscard]] std::string blocks_text(std::int64_t count) const {
        return format_count(count, suspect_.words.block);
    }

    /// Shares a `spin` launch's total block time among another number of blocks.
    void regrid(std::int64_t blocks) {
        const auto& cluster = written_.cluster;
        blocks = round_down(blocks, cluster.count());
        if (blocks < 1 || blocks > INT32_MAX || blocks == suspect_.use.blocks ||
            cluster.count() != cluster.x) {
            return;
        }
        const double scale = static_cast<double>(suspect_.use.blocks) / static_cast<double>(blocks);
        const auto scaled = [&](double us) { return fmt::format("{:.6g}", us * scale); };
        Offer& remedy = remedies.emplace_back(
            Offer{{knob("grid", blocks), knob("duration_us", scaled(written_.duration_us))},
                  "Try " + blocks_text(blocks),
                  fmt::format("The same work in all: each {} lasts {:.4g} times as long.",
                              suspect_.words.block, scale)});
        if (suspect_.use.blocks <= suspect_.use.slots && blocks > suspect_.device.sm_count) {
            remedy.note += fmt::format(" {}", fuller_sm_caveat);
        }
        if (written_.jitter_us > 0) {
            remedy.change.push_back(knob("jitter_us", scaled(written_.jitter_us)));
        }
    }

    void drop_last_wave(std::int64_t blocks) {
        if (takes_grid(written_)) {
            const Dim3 grid = suspect_.launch.grid.value_or(Dim3{});
            if (grid.count() == grid.x) {
                // A grid-stride loop would pass the dropped work to the blocks that stay.
                remedies.push_back(
                    {{knob("grid", blocks)},
                     "Try " + blocks_text(blocks),
                     is_kernel_file(written_)
                         ? "Drops the last wave. A kernel that does not loop over its work then does "
                           "less of it; one that does will gain less."
                         : "The same work, shared among whole waves.",
                     !is_kernel_file(written_),
                     is_kernel_file(written_)});
            }
            return;
        }
        Scenario smaller = scenario_;
        std::int64_t fits = 0;
        const Launch now = resolve_launch(scenario_, suspect_.index, suspect_.device);
        for (std::int64_t too_large = now.size.value_or(0); too_large - fits > 1;) {
            const std::int64_t size =
                *(smaller.launches[suspect_.index].size = fits + (too_large - fits) / 2);
            (resolve_launch(smaller, suspect_.index, suspect_.device).grid->count() <= blocks ? fits
                                                                                              : too_large) =
                size;
        }
        if (fits > 0) {
            // In these, a block's own work depends on the problem size.
            const bool blocks_change = now.grid->y > 1 || now.workload == Workload{BuiltIn{"all-pairs"}};
            remedies.push_back({{knob("size", fits)},
                                "Try a size of " + format_count(fits),
                                "The largest smaller problem that fits in whole waves.",
                                false,
                                !blocks_change});
        }
    }

    void finer_blocks(bool by_block_size) {
        if (by_block_size && !takes_grid(written_)) {
            resize_block(1, 4);
        } else if (by_block_size && written_.variant == "shares" &&
                   suspect_.use.blocks >= suspect_.device.sm_count) {
            remedies.push_back({{knob("variant", "queue")},
                                "Try a queue",
                                "Blocks then take tasks as they come free.",
                                true,
                                false});
        }
    }

    void larger_blocks() {
        const std::int64_t threads = suspect_.launch.shape->threads.count();
        if (remedies.empty() &&
            threads * suspect_.device.arch.max_blocks <
                std::int64_t{suspect_.device.arch.max_warps} * suspect_.device.arch.warp_size) {
            resize_block(2, 1);
        }
    }

    void resize_block(int times, int over) {
        const Architecture& arch = suspect_.device.arch;
        const std::int64_t now = suspect_.launch.shape->threads.count();
        const auto threads =
            std::clamp<std::int64_t>(round_up<std::int64_t>(now * times / over, arch.warp_size),
                                     arch.warp_size, arch.max_threads_per_block);
        // Only a built-in workload is known to be right at any block size.
        if (threads != now && (is_spin_ || !takes_grid(written_))) {
            remedies.push_back(
                {{knob("block", threads)},
                 "Try " + format_count(threads, suspect_.words.thread),
                 is_spin_ ? "The same grid, of larger blocks." : "The same problem, cut differently.",
                 !is_spin_,
                 is_spin_});
        }
    }

    /// That finding offers the nearest value, and one button for it is enough.
    void leave_to_near_cliff() {
        if (const auto nearby = nearby_gain(suspect_)) {
            std::erase_if(remedies, [&](const Offer& remedy) {
                return remedy.change.front().key == nearby->knob &&
                       remedy.change.front().value == std::to_string(nearby->value);
            });
        }
    }

    /// Twice the blocks where the kernel allows it, since one more seldom shows.
    void fit_many_more() {
        BlockShape shape = *suspect_.launch.shape;
        shape.smem_config.reset();
        const int wanted = 2 * theory_of(suspect_.trace, suspect_.launch).value().blocks_per_sm;
        for (const Gain& nearest : residency_gains(suspect_)) {
            const std::vector<CurvePoint> curve = occupancy_curve(suspect_.device.arch, shape, nearest.knob);
            const auto step =
                std::ranges::adjacent_find(curve, [&](const CurvePoint& low, const CurvePoint& high) {
                    return low.blocks_per_sm >= wanted && high.blocks_per_sm < wanted;
                });
            // A cap on a real kernel's registers is lowered no further than it must be, since spills cost so
            // much.
            if (step != curve.end() && (is_spin_ || nearest.knob == "smem")) {
                fit_more({nearest.knob, std::next(step)->value - 1, step->blocks_per_sm});
            }
            if (remedies.empty()) {
                fit_more(nearest);
            }
        }
    }

    void fit_more(const Gain& gain) {
        const bool is_smem = gain.knob == "smem";
        if (is_smem) {
            // The knob only pads: it cannot take away what the kernel itself needs.
            Scenario changed = scenario_;
            changed.launches[suspect_.index].block.smem_bytes = gain.value;
            if (written_.block.smem_bytes <= gain.value ||
                resolve_launch(changed, suspect_.index, suspect_.device).block.smem_bytes > gain.value) {
                return;
            }
        } else if (gain.knob == "regs" && gain.value < least_register_cap &&
                   suspect_.launch.source != Source::simulated) {
            return;
        }
        const std::string value = is_smem                   ? smem_text(suspect_, gain.value)
                                  : gain.knob == "regs"     ? format_count(gain.value, "register")
                                  : gain.knob == "carveout" ? fmt::format("a carveout of {}%", gain.value)
                                                            : fmt::format("{} {}", gain.value, gain.knob);
        remedies.push_back(
            {{knob(gain.knob.c_str(), gain.value)},
             "Try " + value,
             fmt::format("{} then fit. {}", blocks_text(gain.blocks_per_sm),
                         is_spin_ ? fuller_sm_caveat
                         : gain.knob == "regs"
                             ? "A cap can spill registers to memory, and make the kernel many times slower."
                             : "Blocks may slow down on a fuller SM."),
             true,
             is_spin_});
    }

    void smaller_clusters() {
        const Dim3 cluster = suspect_.launch.cluster;
        for (std::uint32_t size = cluster.x / 2; size >= 2 && cluster.count() == cluster.x; size /= 2) {
            if (cluster.x % size == 0) {
                remedies.push_back(
                    {{knob("cluster", size)},
                     fmt::format("Try clusters of {}", size),
                     "Blocks that share memory across a cluster may be slower in a smaller one."});
            }
        }
    }

    void same_carveout(std::vector<size_t> launches) {
        launches.push_back(suspect_.index);
        Offer& remedy = remedies.emplace_back(
            Offer{{}, "Try a carveout of 100%", "Set for both sides alike, it leaves them less L1 cache."});
        for (const size_t index : launches) {
            const BlockShape& block = scenario_.launches.at(index).block;
            if (block.carveout != 100) {
                remedy.change.push_back({index, "carveout", "100"});
            }
            if (block.smem_config) {
                remedy.change.push_back({index, "smem_config", ""});
            }
        }
    }

    void outrank(size_t ahead) {
        const int priority = scenario_.launches.at(ahead).priority - 1;
        if (priority >= written_.priority) {
            return;
        }
        Offer& remedy = remedies.emplace_back(
            Offer{{},
                  fmt::format("Try priority {}", priority),
                  "Its blocks then take the next free slots, and the other launch waits instead."});
        // A priority belongs to a stream.
        for (size_t index = 0; index < scenario_.launches.size(); ++index) {
            if (scenario_.launches[index].stream == written_.stream) {
                remedy.change.push_back({index, "priority", std::to_string(priority)});
            }
        }
    }

    void issue_earlier(TimeRange gap) {
        if (written_.at_us > 0 && suspect_.launch.issued > gap.start) {
            remedies.push_back({{knob("at_us", 0)}, "Try no delay", "The host issues the launch at once."});
        }
    }

    const Suspect& suspect_;
    const Scenario& scenario_;
    const Launch& written_;
    bool is_spin_;
};

} // namespace

std::vector<Offer> remedies_for(const Finding& finding, const Suspect& suspect) {
    if (!suspect.launch.shape || suspect.use.blocks > INT32_MAX) {
        return {};
    }
    OfferList list(suspect);
    list.add_for(finding);
    std::erase_if(list.remedies, [](const Offer& remedy) { return remedy.change.empty(); });
    return std::move(list.remedies);
}

} // namespace smscope
