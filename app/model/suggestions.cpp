#include "app/model/suggestions.h"

#include "app/model/examples.h"
#include "app/support/text.h"
#include "core/base/note_codes.h"
#include "core/scenario/knobs.h"
#include "core/scenario/resolve_launch.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>

namespace smscope {
namespace {

Suggestion suggestionFrom(const QJsonObject& entry, const Scenario& example) {
    Suggestion suggestion{.label = entry["label"].toString(),
                          .scenario = example,
                          .launch = static_cast<size_t>(entry["launch"].toInt())};
    const QJsonObject knobs = entry["knobs"].toObject();
    for (const QString& key : knobs.keys()) {
        set_knob(suggestion.scenario, suggestion.launch, key.toStdString(),
                 knobs[key].toString().toStdString());
    }
    if (entry.contains("measured_us")) {
        suggestion.measuredUs = entry["measured_us"].toDouble();
    }
    if (entry.contains("recording")) {
        suggestion.recording = ":/recordings/" + entry["recording"].toString();
    }
    return suggestion;
}

/// With all that follows from other knobs worked out, so that two ways to say one thing compare equal.
std::vector<Launch> launchesAsTheyRun(const Scenario& scenario) {
    const Device device = device_of(scenario);
    std::vector<Launch> launches;
    for (size_t index = 0; index < scenario.launches.size(); ++index) {
        Launch& launch = launches.emplace_back(resolve_launch(scenario, index, device));
        launch.name.clear();
        launch.total_threads.reset();
    }
    return launches;
}

Trace stretchedSimulation(const Suggestion& suggestion, Runner& simulator, const Progress& progress) {
    Scenario scenario = suggestion.scenario;
    Trace trace = simulator.run(scenario, {}, progress);
    // The gaps between blocks do not stretch, so it takes a few rounds to get there.
    for (int round = 0; round < 3; ++round) {
        const auto length = static_cast<double>(trace.launches.at(suggestion.launch).time.length());
        const double factor = 1000 * *suggestion.measuredUs / length;
        scenario.launches[suggestion.launch].duration_us *= factor;
        scenario.launches[suggestion.launch].jitter_us *= factor;
        trace = simulator.run(scenario, {}, progress);
    }
    trace.notes.push_back({NoteCode::stretched_to_measurement,
                           {scenario.launches[suggestion.launch].name, 1000 * *suggestion.measuredUs,
                            trace.devices.at(0).name}});
    return trace;
}

} // namespace

std::vector<Suggestion> suggestionsFor(const QString& path) {
    if (!isExampleScenario(path)) {
        return {};
    }
    const Scenario example = readExampleScenario(path);
    const QJsonDocument all =
        QJsonDocument::fromJson(QByteArray::fromStdString(exampleBytes(":/suggestions.json")));
    const QJsonArray entries = all[QFileInfo(path).completeBaseName()].toArray();
    std::vector<Suggestion> suggestions;
    for (const auto& entry : entries) {
        suggestions.push_back(suggestionFrom(entry.toObject(), example));
    }
    return suggestions;
}

const Suggestion* suggestionAt(const std::vector<Suggestion>& suggestions, const Scenario& scenario) {
    const auto runsTheSame = [&](const Suggestion& suggestion) {
        const Scenario& suggested = suggestion.scenario;
        return suggested.device == scenario.device && suggested.sm_count == scenario.sm_count &&
               launchesAsTheyRun(suggested) == launchesAsTheyRun(scenario);
    };
    try {
        const auto found = std::ranges::find_if(suggestions, runsTheSame);
        return found != suggestions.end() ? &*found : nullptr;
    } catch (const Error&) {
        // Running it fails in the same way, and says why.
        return nullptr;
    }
}

Trace traceOfSuggestion(const Suggestion& suggestion, Runner& simulator, const Progress& progress) {
    if (!suggestion.recording.isEmpty()) {
        Trace trace = readExampleTrace(suggestion.recording);
        for (size_t i = 0; i < trace.launches.size(); ++i) {
            trace.launches[i].name = suggestion.scenario.launches.at(i).name;
        }
        trace.title = suggestion.scenario.title;
        trace.notes.push_back({NoteCode::shipped_recording, {trace.devices.at(0).name}});
        return trace;
    }
    if (suggestion.measuredUs && !is_spin(suggestion.scenario.launches.at(suggestion.launch))) {
        return stretchedSimulation(suggestion, simulator, progress);
    }
    return simulator.run(suggestion.scenario, {}, progress);
}

} // namespace smscope
