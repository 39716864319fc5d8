-- The parts of an Nsight Systems export that are read. Process 5, thread 6.
PRAGMA page_size = 512;
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'void blur<3>(float*)'), (2, 'cudaLaunchKernel_v7000'), (3, 'frame'),
  (4, 'cudaEventRecord_v3020'), (5, 'cudaStreamWaitEvent_v3020');
CREATE TABLE TARGET_INFO_GPU (id, name, smCount, computeMajor, computeMinor);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'NVIDIA A100-SXM4-80GB', 108, 8, 0), (1, 'NVIDIA A100-SXM4-80GB', 108, 8, 0);
CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid, numMultiprocessors);
INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, 5, 108), (1, 1, 5, 108);
CREATE TABLE TARGET_INFO_CUDA_CONTEXT_INFO (processId, deviceId, contextId, isGreenContext, numMultiprocessors);
INSERT INTO TARGET_INFO_CUDA_CONTEXT_INFO VALUES (5, 0, 1, 0, 0), (5, 1, 2, 0, 0), (5, 0, 3, 1, 20);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, greenContextId, streamId, correlationId,
  globalPid, demangledName, registersPerThread, gridX, gridY, gridZ, blockX, blockY, blockZ, staticSharedMemory,
  dynamicSharedMemory, sharedMemoryExecuted, clusterX, clusterY, clusterZ, maxActiveClusters);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
  (50000, 90000, 0, 1, 0, 7, 21, 83886080, 1, 40, 30, 20, 1, 16, 16, 1, 1024, 2048, 32768, 0, 0, 0, 0),
  (60000, 75000, 1, 2, NULL, 9, 25, 83886080, 1, 40, 10, 1, 1, 16, 16, 1, 1024, 0, 32768, 0, 0, 0, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (40000, 45000, 83886086, 21, 2), (46000, 46500, 83886086, 22, 4),
  (47000, 47500, 83886086, 23, 4), (48000, 48500, 83886086, 24, 5), (52000, 55000, 83886086, 25, 2),
  (56000, 56500, 83886086, 26, 4);
CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT (streamId, correlationId, globalPid, eventId);
INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (8, 22, 83886080, 1), (7, 23, 83886080, 1), (9, 26, 83886080, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, end, streamId, correlationId, globalPid, syncType, eventId);
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (48100, 48400, 9, 24, 83886080, 2, 1);
CREATE TABLE NVTX_EVENTS (start, end, text, textId, globalTid);
INSERT INTO NVTX_EVENTS VALUES (30000, 50000, NULL, 3, 83886086),
  (39000, 46000, 'aten::blur, op_id = 4, sizes = [[480, 320]]', NULL, 83886086);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, streamId, globalPid, bytes, copyKind, srcKind, dstKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (91000, 99000, 0, 7, 83886080, 614400, 2, 2, 1),
  (100000, 101000, 0, 7, 83886080, 4096, 3, 0, 3), (102000, 103000, 0, 0, 83886080, 65536, 12, NULL, NULL);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (start, end, deviceId, streamId, globalPid, bytes, memKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (104000, 105000, 0, 7, 83886080, 256, 2);
