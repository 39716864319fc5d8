// Stands in for every C and C++ standard header under NVRTC, which has none: the part of them that device
// code uses.
#if defined(SMSCOPE_WITH_LIBCUXX) && __has_include(<cuda/std/limits>)
#undef SMSCOPE_WITH_LIBCUXX
#include <cuda/std/limits>
#include <cuda/std/type_traits>
namespace std {
using namespace ::cuda::std;
}
#endif

#ifndef SMSCOPE_STANDARD_HEADERS
#define SMSCOPE_STANDARD_HEADERS
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef unsigned long long uintptr_t;
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define FLT_MAX 3.40282347e+38F
#define FLT_MIN 1.17549435e-38F
#define FLT_EPSILON 1.19209290e-7F
#define DBL_MAX 1.7976931348623157e+308
namespace std {
using ::abs, ::ceil, ::cos, ::exp, ::fabs, ::floor, ::fma, ::isinf, ::isnan, ::log, ::max, ::min, ::pow,
    ::sin;
using ::int32_t, ::int64_t, ::size_t, ::uint32_t, ::uint64_t, ::uint8_t;
using ::sqrt, ::tanh;
} // namespace std

typedef unsigned int uint;
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#endif
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#endif
