// Functions that the injected library must find, and that need do nothing here. Only their symbols have
// NVIDIA's names, so their parameters can be left out.

#define SUCCEEDS(name)                                                                                       \
    int idle_##name() __asm__(#name);                                                                        \
    int idle_##name() {                                                                                      \
        return 0;                                                                                            \
    }

SUCCEEDS(cuCtxGetDevice)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuDeviceGetCount)
SUCCEEDS(cuDeviceGetPCIBusId)
SUCCEEDS(cuDeviceGetUuid_v2)
SUCCEEDS(cuDevicePrimaryCtxGetState)
SUCCEEDS(cuEventSynchronize)
SUCCEEDS(cuFuncSetCacheConfig)
SUCCEEDS(cuGetErrorName)
SUCCEEDS(cuGraphChildGraphNodeGetGraph)
SUCCEEDS(cuGraphExecChildGraphNodeSetParams)
SUCCEEDS(cuGraphKernelNodeGetAttribute)
SUCCEEDS(cuKernelGetFunction)
SUCCEEDS(cuLaunchCooperativeKernel)
SUCCEEDS(cuLaunchKernelEx)
SUCCEEDS(cuOccupancyMaxActiveBlocksPerMultiprocessor)
SUCCEEDS(cuStreamCreateWithPriority)
SUCCEEDS(cuStreamGetPriority)
SUCCEEDS(cuStreamIsCapturing)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuThreadExchangeStreamCaptureMode)
SUCCEEDS(cuptiActivityEnable)
SUCCEEDS(cuptiActivityFlushAll)
SUCCEEDS(cuptiActivityGetNextRecord)
SUCCEEDS(cuptiActivityGetNumDroppedRecords)
SUCCEEDS(cuptiActivityRegisterCallbacks)
SUCCEEDS(cuptiActivityRegisterTimestampCallback)
SUCCEEDS(cuptiGetResultString)
SUCCEEDS(cuptiGetStreamIdEx)
