#include "app/cli/occupancy_answer.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/occupancy/clusters.h"
#include "core/occupancy/smem_config.h"
#include "core/scenario/resolve_launch.h"
#include "core/text/text_table.h"

#include <algorithm>

namespace smscope {
namespace {

/// In CU mode the counts are for one half of a WGP.
bool countsHalfWgps(const OccupancyAnswer& answer) {
    return answer.device.arch.has_wgp && answer.shape.cu_mode;
}

std::vector<Note> occupancyCaveats(const OccupancyAnswer& answer, const Launch& launch) {
    const Architecture& arch = answer.device.arch;
    const BlockShape& shape = answer.shape;
    std::vector<Note> notes;
    if (answer.likely.blocks_per_sm > answer.fit.blocks_per_sm) {
        notes.push_back(
            {NoteCode::carveout_is_a_hint,
             {shape.carveout.value_or(0), answer.likely.smem_config, answer.likely.blocks_per_sm}});
    }
    if (shape.smem_config && !std::ranges::binary_search(arch.smem_configs, *shape.smem_config)) {
        notes.push_back({NoteCode::no_such_smem_config,
                         {arch.name, *shape.smem_config, smem_config_covering(arch, *shape.smem_config)}});
    }
    if (launch.cluster.count() > 1 && answer.reason.empty()) {
        notes.push_back({NoteCode::clusters_may_hold_fewer});
    }
    if (is_kernel_file(launch)) {
        notes.push_back({NoteCode::kernel_not_compiled});
    }
    for (const auto& [knob, ignored] :
         {std::pair{"--sgprs", shape.sgprs > 0 && arch.max_sgprs == 0},
          {"--agprs", shape.agprs > 0 && arch.agprs == Architecture::Agprs::none},
          {"--wave", shape.wave && shape.wave != arch.warp_size && !arch.has_wgp},
          {"--cu-mode", shape.cu_mode && !arch.has_wgp},
          {"--carveout", shape.carveout && arch.smem_configs.size() == 1}}) {
        if (ignored) {
            notes.push_back({NoteCode::knob_has_no_effect, {knob, arch.name}});
        }
    }
    return notes;
}

std::vector<std::string> resourceRow(const OccupancyAnswer& answer, Resource resource) {
    const ResourceUse& use = answer.fit.use(resource);
    const auto amount = [&](int value) {
        if (resource == Resource::warps) {
            return format_count(value, words_for(answer.device.arch).thread);
        }
        return format_count(value) + (resource == Resource::shared_memory ? " B" : "");
    };
    return {label_of(resource, answer.device.arch),
            use.limit ? std::to_string(*use.limit) : "no limit",
            amount(use.asked),
            amount(use.granted),
            use.granted > use.asked ? amount(use.granted - use.asked) : "-",
            use.pool > 0 ? amount(use.pool) : "-",
            use.limit == answer.fit.blocks_per_sm ? "<- limit" : ""};
}

} // namespace

OccupancyAnswer answerOccupancy(const Scenario& scenario, size_t launch) {
    OccupancyAnswer answer{.device = device_of(scenario)};
    const Launch& written = scenario.launches.at(launch);
    Launch resolved = resolve_launch(scenario, launch, answer.device);
    const bool hasGrid = written.grid || written.expressions.contains("grid") || !takes_grid(written);
    if (!hasGrid) {
        resolved.grid = resolved.cluster;
    }
    const Architecture arch = architecture_for_cluster(answer.device.arch, resolved.cluster);
    answer.shape = resolved.block;
    answer.fit = occupancy(arch, answer.shape);
    answer.likely = predicted_occupancy(arch, answer.shape);
    answer.gains = nearest_gains(arch, answer.shape);
    answer.reason = why_launch_does_not_fit(resolved, answer.device);
    if (!answer.reason.empty()) {
        answer.fit.blocks_per_sm = answer.likely.blocks_per_sm = 0;
    } else if (hasGrid) {
        const double sms = answer.device.sm_count * (countsHalfWgps(answer) ? 2 : 1);
        answer.waves = static_cast<double>(resolved.grid->count()) / (sms * answer.fit.blocks_per_sm);
    }
    answer.notes = occupancyCaveats(answer, resolved);
    return answer;
}

std::string occupancyAsText(const OccupancyAnswer& answer) {
    const Architecture& arch = answer.device.arch;
    const Occupancy& fit = answer.fit;
    const Words words = words_for(arch);
    const std::string_view sm = countsHalfWgps(answer) ? "CU" : words.sm;
    std::string text = fmt::format("{}{}: {}, {} {}, {} of {}\n\n", answer.device.name,
                                   answer.device.name == arch.name ? "" : " (" + arch.name + ")",
                                   format_count(answer.shape.threads.count(), words.thread),
                                   answer.shape.regs > 0 ? std::to_string(answer.shape.regs) : "unknown",
                                   words.registers, format_bytes(answer.shape.smem_bytes), words.smem);
    if (answer.reason.empty()) {
        std::vector<std::string> limiters;
        for (const Resource resource : fit.limiters()) {
            limiters.push_back(label_of(resource, arch));
        }
        text += fmt::format("{} per {}, limited by {}: {} of {} {}s, {} occupancy.\n",
                            format_count(fit.blocks_per_sm, words.block), sm, join(limiters, " and "),
                            fit.warps_per_sm(), fit.max_warps, words.warp, format_percent(fit.fraction()));
    } else {
        text += fmt::format("0 {}s per {}. {}\n", words.block, sm, answer.reason);
    }
    if (answer.waves) {
        text += fmt::format("The grid takes {:.2f} waves on {}.\n", *answer.waves,
                            format_count(answer.device.sm_count, words.sm));
    }

    std::vector<std::vector<std::string>> rows{{"resource", fmt::format("{}s", words.block), "one asks",
                                                "is given", "wasted", fmt::format("the {} has", sm)}};
    for (const Resource resource : all_resources) {
        const bool absent = (resource == Resource::scalar_registers && arch.max_sgprs == 0) ||
                            (resource == Resource::barriers && arch.barriers == 0);
        if (!absent) {
            rows.push_back(resourceRow(answer, resource));
        }
    }
    text += '\n' + text_table(rows, "lrrrrrl");

    std::vector<std::string> closing;
    if (answer.reason.empty()) {
        std::ranges::transform(answer.gains, std::back_inserter(closing), &Gain::text);
    }
    std::ranges::copy(worded(answer.notes, Voice::command_line), std::back_inserter(closing));
    return closing.empty() ? text : text + '\n' + join(closing, "\n") + '\n';
}

std::string occupancyAsJson(const OccupancyAnswer& answer) {
    const Occupancy& fit = answer.fit;
    Json json{{"device", answer.device.name},
              {"architecture", answer.device.arch.name},
              {"block", answer.shape.threads},
              {"regs", answer.shape.regs},
              {"smem", answer.shape.smem_bytes},
              {"blocks_per_sm", fit.blocks_per_sm},
              {"warps_per_sm", fit.warps_per_sm()},
              {"max_warps_per_sm", fit.max_warps},
              {"occupancy", fit.fraction()},
              {"smem_config", fit.smem_config},
              {"likely_blocks_per_sm", answer.likely.blocks_per_sm},
              {"likely_smem_config", answer.likely.smem_config},
              {"waves", json_or_null(answer.waves)},
              {"limiters", Json::array()},
              {"gains", Json::array()},
              {"notes", worded(answer.notes, Voice::command_line)}};
    std::ranges::transform(fit.limiters(), std::back_inserter(json["limiters"]), key_of);
    for (const Resource resource : all_resources) {
        const std::string key(key_of(resource));
        const ResourceUse& use = fit.use(resource);
        json["limits"][key] = json_or_null(use.limit);
        json["resources"][key] = {{"asked", use.asked},
                                  {"granted", use.granted},
                                  {"wasted", use.granted - use.asked},
                                  {"pool", use.pool}};
    }
    for (const Gain& gain : answer.gains) {
        json["gains"].push_back({{"knob", gain.knob},
                                 {"value", gain.value},
                                 {"blocks_per_sm", gain.blocks_per_sm},
                                 {"text", gain.text}});
    }
    if (!answer.reason.empty()) {
        json["reason"] = answer.reason;
    }
    return dump_json(json, 2) + '\n';
}

} // namespace smscope
