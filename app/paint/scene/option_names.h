#pragma once

#include "app/paint/scene/scene.h"

#include <array>

namespace smscope {

/// A choice's key, on the command line and in settings, and its label in menus.
template <typename Value>
struct Named {
    Value value;
    const char* key;
    const char* label;
};

inline constexpr std::array<Named<ColorBy>, 7> colorByNames{{{ColorBy::launch, "launch", "Launch"},
                                                             {ColorBy::stream, "stream", "Stream"},
                                                             {ColorBy::wave, "wave", "Wave"},
                                                             {ColorBy::duration, "duration", "Duration"},
                                                             {ColorBy::index, "index", "Block index"},
                                                             {ColorBy::cluster, "cluster", "Cluster"},
                                                             {ColorBy::phase, "phase", "Phase"}}};
inline constexpr std::array<Named<Metric>, 4> metricNames{{{Metric::warps, "warps", "Warps"},
                                                           {Metric::blocks, "blocks", "Blocks"},
                                                           {Metric::registers, "registers", "Registers"},
                                                           {Metric::shared_memory, "smem", "Shared memory"}}};
inline constexpr std::array<Named<RowOrder>, 3> rowOrderNames{
    {{RowOrder::sm, "sm", "SM"},
     {RowOrder::gpc, "gpc", "GPC"},
     {RowOrder::clusterGroup, "cluster-group", "Cluster group"}}};
/// Of ViewOptions::equalSlots.
inline constexpr std::array<Named<bool>, 2> barHeightNames{
    {{false, "share", "To scale"}, {true, "equal", "Equal slots"}}};
inline constexpr std::array<Named<bool>, 2> timeUnitNames{
    {{false, "time", "Time"}, {true, "cycles", "Cycles"}}};

/// `value` must be among `names`.
template <typename Value, size_t count>
const Named<Value>& nameOf(const std::array<Named<Value>, count>& names, Value value) {
    return *std::ranges::find(names, value, &Named<Value>::value);
}

/// Leaves `value` alone when no choice has that key.
template <typename Value, size_t count>
void readNamed(const std::array<Named<Value>, count>& names, const QString& key, Value& value) {
    for (const Named<Value>& name : names) {
        if (key == QLatin1String(name.key)) {
            value = name.value;
        }
    }
}

} // namespace smscope
