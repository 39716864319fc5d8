#pragma once

#include "core/analysis/findings.h"

namespace smscope {

/// A finding with its sentences.
struct WordedFinding : Finding {
    std::string title;       ///< Leads with what could be won: "Tail: 63 µs could be won back".
    std::string text;        ///< The evidence, in this trace's numbers.
    std::string marker;      ///< A label for the timeline at `where.start`; may be empty.
    std::string offer_label; ///< "Try 37,888 B"; empty with no offer.
    std::string offer_note;  ///< What the change does to the work, and what it assumes.
};

WordedFinding worded(const Finding& finding, const Trace& trace, Voice voice);

/// The finding's offer, with its knobs and what it is predicted to gain. It must have one.
std::string offer_sentences(const WordedFinding& finding, const Trace& trace);

/// All of the findings in the scope, in the plain voice.
std::vector<WordedFinding> worded_findings(const Trace& trace, const Progress& progress = {},
                                           const Scope& scope = {});

} // namespace smscope
