#include "core/client/validate.h"

#include "core/base/math.h"

#include <algorithm>

namespace smscope {

std::vector<ValidatedCase> Validation::misses() const {
    std::vector<ValidatedCase> missed;
    std::ranges::copy_if(cases, std::back_inserter(missed),
                         [](const ValidatedCase& one) { return one.error > accepted_schedule_error; });
    std::ranges::stable_sort(missed, std::greater{}, &ValidatedCase::error);
    return missed;
}

double Validation::median_error() const {
    std::vector<double> errors;
    std::ranges::transform(cases, std::back_inserter(errors), &ValidatedCase::error);
    return median(std::move(errors), Middle::lower);
}

Validation validate_simulator(GpuRunner& runner, const ValidationOptions& options, const Progress& progress) {
    Validation validation{.device = runner.measure_device(options.gpu, progress), .seed = options.seed};
    const RunOptions times_only{.gpu = options.gpu, .keep_blocks = false};
    for (const Scenario& scenario : random_scenarios(validation.device, options.scenarios, options.seed)) {
        progress.step(static_cast<double>(validation.cases.size()) / options.scenarios, "Validating");
        validation.cases.push_back(
            validate_case(scenario, validation.device, runner, times_only, options.runs, progress.quiet()));
    }
    return validation;
}

} // namespace smscope
