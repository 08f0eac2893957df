/* Ordering numbers by their binary exponent alone, which takes linear time. */
#ifndef CANTLE_SOLVER_SIMPLEX_EXPONENTS_H
#define CANTLE_SOLVER_SIMPLEX_EXPONENTS_H

#include "core/base/bits.h"

/* The classes at the ends also hold everything beyond them. */
enum { EXPONENT_CLASSES = 512, CLASS_OF_ONE = EXPONENT_CLASSES / 2 };

static inline int exponent_class(double value)
{
    int shifted = biased_exponent(value) - EXPONENT_BIAS + CLASS_OF_ONE;
    return shifted < 0 ? 0 : shifted < EXPONENT_CLASSES ? shifted : EXPONENT_CLASSES - 1;
}

#endif
