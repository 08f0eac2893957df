#include "core/text/source.h"

#include "core/error.h"

#include <errno.h>
#include <sys/stat.h>

cantle_status file_failure(const char *action, const char *path, cantle_error *error)
{
    char room[128];
    int cause = errno;
    return FAIL(error, cause == ENOMEM ? CANTLE_NO_MEMORY : CANTLE_FILE_ERROR, "cannot %s %s: %s", action, path,
                strerror_r(cause, room, sizeof room));
}

cantle_status source_open(const char *path, const cantle_options *options, byte_source *out, cantle_error *error)
{
    bool standard_input = strcmp(path, "-") == 0;
    *out = (byte_source){.label = standard_input ? "standard input" : path, .options = options};
    out->file = standard_input ? stdin : fopen(path, "rbe");
    if (!out->file)
        return file_failure("open", path, error);
    struct stat facts;
    if (fstat(fileno(out->file), &facts) == 0 && S_ISREG(facts.st_mode))
        out->total = facts.st_size;
    return CANTLE_OK;
}

byte_source source_in_memory(span memory, const char *label, const cantle_options *options)
{
    return (byte_source){.label = label, .memory = memory, .total = (int64_t)memory.size, .options = options};
}

static cantle_status read_file(const byte_source *source, char *to, size_t capacity, size_t *size, cantle_error *error)
{
    for (;;) {
        *size = feof(source->file) ? 0 : fread(to, 1, capacity, source->file);
        if (!ferror(source->file))
            return CANTLE_OK;
        if (errno != EINTR)
            return file_failure("read", source->label, error);
        clearerr(source->file);
        if (options_interrupted(source->options))
            return FAIL(error, CANTLE_CANCELLED, "reading %s was interrupted", source->label);
        if (*size > 0)
            return CANTLE_OK;
    }
}

cantle_status source_read(byte_source *source, char *to, size_t capacity, size_t *size, cantle_error *error)
{
    if (source->file) {
        TRY(read_file(source, to, capacity, size, error));
    } else {
        size_t left = (size_t)(source->total - source->done);
        *size = left < capacity ? left : capacity;
        if (*size > 0)
            memcpy(to, source->memory.text + source->done, *size);
    }
    source->done += (int64_t)*size;
    if (source->options->read && *size > 0)
        source->options->read(source->options->read_user, source->done, source->total);
    return CANTLE_OK;
}

void source_close(byte_source *source)
{
    if (source->file && source->file != stdin)
        fclose(source->file);
    source->file = NULL;
}
