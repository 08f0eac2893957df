/* Values as JSON. Jansson allocates through `allocate`, so building a value cannot fail. */
#ifndef CANTLE_CLI_COMMON_JSON_H
#define CANTLE_CLI_COMMON_JSON_H

#include <cantle/cantle.h>
#include <jansson.h>

/* null for NULL. JSON is UTF-8: in text that is not, every byte past ASCII becomes '?'. */
json_t *text_json(const char *text);

/* null for an infinity or NaN. */
json_t *number_json(double value);

/* `rows`, `cols` and `nnz`. */
json_t *size_json(const cantle_sparse *a);

/* The figures of a result, without its vectors and its times. */
json_t *summary_json(const cantle_result *result);

/* The same with `seconds`, and with `profile` if asked. */
json_t *report_json(const cantle_result *result, double read_seconds, bool with_profile);

json_t *devices_json(const cantle_device_list *list);

/* Prints `value` on standard output and releases it. */
void print_json(json_t *value);

#endif
