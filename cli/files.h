/* Writing a file so that whatever goes wrong, its path holds the old content or all of the new. */
#ifndef CANTLE_CLI_FILES_H
#define CANTLE_CLI_FILES_H

#include <cantle/status.h>
#include <stdio.h>

bool has_extension(const char *path, const char *extension);

/* Whether the name is that of a Matrix Market file or a SuiteSparse archive, and not a model's. */
bool names_a_matrix(const char *path);

bool same_file(const char *path, const char *other);

/* Roughly how many bytes of text the file holds, compressed or not; 0 for a pipe or a missing file. */
int64_t estimate_text_size(const char *path);

/* Blames errno for the failure to `verb` the file. */
cantle_status file_error(const char *verb, const char *path, cantle_error *error);

/* Finds out whether `path` could be replaced now, and leaves it as it is. */
cantle_status check_replaceable(const char *path, cantle_error *error);

/* Keeps the permissions of an existing file, and follows a link to one. A pipe or a device is written directly. */
cantle_status replace_file(const char *path, void (*fill)(FILE *stream, const void *content), const void *content,
                           cantle_error *error);

/* Closes `stream`. False, with errno set, if anything written to it was lost. */
bool close_written(FILE *stream);

#endif
