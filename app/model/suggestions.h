#pragma once

// Each example's card suggests a few settings. resources/suggestions.json lists them, with the time that a
// real GPU took at each, and the recording where one ships. So an example answers with measurements where
// there is no GPU.

#include "core/run/runner.h"

#include <QString>

namespace smscope {

struct Suggestion {
    QString label;
    Scenario scenario;                ///< The example, with this suggestion's knobs turned.
    size_t launch = 0;                ///< The one that it is about.
    std::optional<double> measuredUs; ///< That launch's time, on the example's device.
    QString recording;                ///< ":/recordings/...", or empty.
};

/// Those of the built-in example at `path`, starting with the example as it is. Empty for any other file.
std::vector<Suggestion> suggestionsFor(const QString& path);

/// The one that runs just what `scenario` does; null if there is none.
const Suggestion* suggestionAt(const std::vector<Suggestion>& suggestions, const Scenario& scenario);

/// The suggestion's recording. Failing that, it is simulated; a real kernel's blocks, whose speed the model
/// cannot know, are then stretched until their launch takes the measured time. A note says which it is.
Trace traceOfSuggestion(const Suggestion& suggestion, Runner& simulator, const Progress& progress);

} // namespace smscope
