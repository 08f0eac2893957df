/* The headers of this folder, and of each solver's kernels/, are read in two ways. With REAL_BITS set to 32 or 64 they
 * are kernel code, in the C that CUDA, HIP, OpenCL and the CPU share; a back end's prelude supplies real, GLOBAL,
 * FUNCTION, FRESH, bits_of and float_of. Without it they declare the arguments that the host passes.
 *
 * An operation lists its arguments once, in name_FIELDS. That makes name_args, of buffers, for the host, and name_view,
 * of pointers, for kernels. An array that is left out is null in the kernel. */
#ifndef CANTLE_CORE_OPS_FIELDS_H
#define CANTLE_CORE_OPS_FIELDS_H

#ifdef REAL_BITS

/* Every field fills 8 bytes, so that the host can pack a view without knowing its type. */
#define ARRAY_FIELD(type, name) GLOBAL type *name; /* NOLINT(bugprone-macro-parentheses) */
#define INTEGER_FIELD(name) int64_t name;
#define REAL_FIELD(name) real name __attribute__((aligned(8)));
#define DECLARE_FIELDS(name) \
    typedef struct { \
        name##_FIELDS(ARRAY_FIELD, INTEGER_FIELD, REAL_FIELD) \
    } name##_view

#define REAL_INFINITY ((real)INFINITY)

/* An access that may be skipped, or made all the same where a prelude finds that faster. */
#ifndef READ_IF
#define READ_IF(needed, place, otherwise) ((needed) ? (place) : (otherwise))
#define WRITE_IF(needed, place, value) ((needed) ? (void)((place) = (value)) : (void)0)
#endif

/* Of a float of moderate size. */
#ifndef RECIPROCAL
#define RECIPROCAL(value) (1 / (value))
#endif

FUNCTION real lesser(real a, real b)
{
    return b < a ? b : a;
}

FUNCTION real greater(real a, real b)
{
    return b > a ? b : a;
}

/* Unlike fmin and fmax, these keep a NaN, which must never pass for a result. */
FUNCTION real clamped(real value, real lower, real upper)
{
    return lesser(greater(value, lower), upper);
}

FUNCTION real greater_or_nan(real a, real b)
{
    return b > a || isnan(b) ? b : a;
}

#else

#include "core/ops/buffer.h"

#define ARRAY_FIELD(type, name) buffer name;
#define INTEGER_FIELD(name) int64_t name;
#define REAL_FIELD(name) double name;
#define DECLARE_FIELDS(name) \
    typedef struct { \
        name##_FIELDS(ARRAY_FIELD, INTEGER_FIELD, REAL_FIELD) \
    } name##_args

#endif
#endif
