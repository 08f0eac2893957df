/* Tables of model texts and what they must give. */
#ifndef CANTLE_TESTS_LP_READING_H
#define CANTLE_TESTS_LP_READING_H

#include "tests/support/files.h"
#include "tests/support/support.h"

typedef struct {
    const char *text;
    const char *model;   /* as describe_model gives it */
    const char *warning; /* NULL where nothing may be logged */
} reading;

typedef struct {
    const char *text;
    const char *message; /* the file is labelled "f" */
} refusal;

/* As "min 5; x 2 [0,inf]; r [1,4] 3 x": the sense and constant, each column's cost and bounds, each row's bounds and
 * terms. Valid until the next call. */
const char *describe_model(const cantle_model *model);

cantle_model *parse_model(const char *text);
void check_readings(const reading *cases, size_t count);
void check_refusals(const refusal *cases, size_t count);

#define COUNT(array) (sizeof(array) / sizeof *(array))

#endif
