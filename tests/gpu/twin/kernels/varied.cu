#include "asynchronous.cuh"
#include "cost.cuh"
#include "data.cuh"
#include "flow.cuh"
