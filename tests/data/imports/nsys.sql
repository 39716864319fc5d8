-- The parts of an Nsight Systems export that are read. Process 5, thread 6.
PRAGMA page_size = 512;
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'void blur<3>(float*)'), (2, 'cudaLaunchKernel_v7000'), (3, 'frame');
CREATE TABLE TARGET_INFO_GPU (id, name, smCount, computeMajor, computeMinor);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'NVIDIA A100-SXM4-80GB', 108, 8, 0), (1, 'NVIDIA A100-SXM4-80GB', 108, 8, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid, demangledName,
  registersPerThread, gridX, gridY, gridZ, blockX, blockY, blockZ, staticSharedMemory, dynamicSharedMemory,
  sharedMemoryExecuted);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
  (50000, 90000, 0, 7, 21, 83886080, 1, 40, 30, 20, 1, 16, 16, 1, 1024, 2048, 32768),
  (60000, 75000, 1, 9, 22, 83886080, 1, 40, 10, 1, 1, 16, 16, 1, 1024, 0, 32768);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (40000, 45000, 83886086, 21, 2), (52000, 55000, 83886086, 22, 2);
CREATE TABLE NVTX_EVENTS (start, end, text, textId, globalTid);
INSERT INTO NVTX_EVENTS VALUES (30000, 50000, NULL, 3, 83886086),
  (39000, 46000, 'aten::blur, op_id = 4, sizes = [[480, 320]]', NULL, 83886086);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, streamId, globalPid, bytes, copyKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (91000, 99000, 0, 7, 83886080, 614400, 2);
