#pragma once

#include "gpu/cuda/inject/session/imports.h"

#include <cupti_activity.h>
#include <cupti_callbacks.h>

namespace smscope::inject {

struct Cupti : Imports {
    Cupti();

    SMSCOPE_IMPORT(cuptiActivityEnable);
    SMSCOPE_IMPORT(cuptiActivityFlushAll);
    SMSCOPE_IMPORT(cuptiActivityGetNextRecord);
    SMSCOPE_IMPORT(cuptiActivityGetNumDroppedRecords);
    SMSCOPE_IMPORT(cuptiActivityRegisterCallbacks);
    SMSCOPE_IMPORT(cuptiActivityRegisterTimestampCallback);
    SMSCOPE_IMPORT(cuptiEnableCallback);
    SMSCOPE_IMPORT(cuptiGetResultString);
    SMSCOPE_IMPORT(cuptiGetStreamIdEx);
    SMSCOPE_IMPORT(cuptiSubscribe);
};

const Cupti& cupti();
void check(CUptiResult result);

/// Starts telling the listener() what it has asked to hear. Returns false, with a note, if another profiler
/// was there first.
bool listen_through_cupti();

} // namespace smscope::inject
