/* One matrix's product in every variant and baseline: each checked against a serial reference, and then timed. */
#ifndef CANTLE_BENCH_PRODUCT_RACE_H
#define CANTLE_BENCH_PRODUCT_RACE_H

#include "bench/plain_matrix.h"
#include "bench/stopwatch.h"

enum { MOST_ENTRANTS = 8 };

typedef struct {
    const char *variant;
    char note[256];
    bool chosen, is_baseline;
    double error;                /* the largest, each relative to the sum of its terms' magnitudes */
    double setup, warm, flushed; /* seconds */
    int64_t device_bytes;        /* -1 if unknown */
} entrant;

typedef struct {
    entrant entrants[MOST_ENTRANTS];
    int count;
} race_result;

/* With `columns` 1 the product is with a vector. */
cantle_status race_products(const invocation *call, const stopwatch *watch, const plain_matrix *a, int64_t columns,
                            race_result *out, cantle_error *error);

#endif
