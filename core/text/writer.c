#include "core/text/writer.h"

#include "core/error.h"
#include "core/text/number.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 17, NAMES_TO_TRY = 1000 };

typedef struct {
    const char *ending, *method;
} compression;

static const compression *compression_of(const char *path)
{
    static const compression known[] = {{".gz", "gzip"}, {".bz2", "bzip2"}, {".xz", "xz"}, {".zst", "zstd"}};
    for (size_t k = 0; k < sizeof known / sizeof *known; k++)
        if (span_ends_with(span_of(path), known[k].ending))
            return &known[k];
    return NULL;
}

span path_without_compression(const char *path)
{
    const compression *chosen = compression_of(path);
    return (span){path, strlen(path) - (chosen ? strlen(chosen->ending) : 0)};
}

static cantle_status write_failure(const text_writer *out)
{
    return file_failure("write", out->file.path, out->error);
}

/* Beside the target, since only a rename within one file system is atomic. False leaves the cause in errno. */
static bool create_temporary(text_writer *out, mode_t mode)
{
    const char *slash = strrchr(out->target, '/');
    int folder_size = slash ? (int)(slash + 1 - out->target) : 0;
    errno = EEXIST;
    for (int attempt = 0; attempt < NAMES_TO_TRY && out->file.descriptor < 0 && errno == EEXIST; attempt++)
        if (snprintf(out->temporary, PATH_MAX, "%.*s.cantle-%d-%d.tmp", folder_size, out->target, (int)getpid(),
                     attempt) >= PATH_MAX)
            errno = ENAMETOOLONG;
        else
            out->file.descriptor = open(out->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (out->file.descriptor < 0)
        out->temporary[0] = 0;
    return out->file.descriptor >= 0;
}

/* An old file passes on its permissions, and a link to it stays a link. False leaves the cause in errno. */
static bool open_descriptor(text_writer *out, const char *path)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT && *path && snprintf(out->target, PATH_MAX, "%s", path) < PATH_MAX &&
               create_temporary(out, 0666);
    if (!S_ISREG(old.st_mode))
        return (out->file.descriptor = open(path, O_WRONLY | O_CLOEXEC)) >= 0;
    if (access(path, W_OK) != 0 || !realpath(path, out->target) || !create_temporary(out, old.st_mode & 0777))
        return false;
    fchmod(out->file.descriptor, old.st_mode & 0777); /* undoes the umask; some file systems have no modes */
    return true;
}

cantle_status writer_open(text_writer *out, const char *path, const cantle_options *options, cantle_error *error)
{
    if (!path)
        return FAIL(error, CANTLE_BAD_INPUT, "the path to write is NULL");
    const compression *chosen = compression_of(path);
    *out = (text_writer){.options = options_or_defaults(options),
                         .error = error,
                         .file = {.path = path, .descriptor = -1},
                         .compressed = chosen,
                         .buffer = malloc(BUFFER_BYTES)};
    if (!out->buffer)
        return OUT_OF_MEMORY(error, "writing a file");
    cantle_status status = open_descriptor(out, path) ? CANTLE_OK : write_failure(out);
    if (status == CANTLE_OK && chosen)
        status = packer_open(&out->file, chosen->method, error);
    if (status != CANTLE_OK)
        writer_close(out, status);
    return status;
}

static cantle_status store_buffer(text_writer *out)
{
    for (size_t done = 0; done < out->used;) {
        if (options_interrupted(&out->options))
            return FAIL(out->error, CANTLE_CANCELLED, "writing %s was interrupted", out->file.path);
        if (out->compressed)
            return packer_write(&out->file, (span){out->buffer, out->used}, out->error);
        ssize_t size = write(out->file.descriptor, out->buffer + done, out->used - done);
        if (size < 0 && errno != EINTR)
            return write_failure(out);
        done += size > 0 ? (size_t)size : 0;
    }
    return CANTLE_OK;
}

static void flush(text_writer *out)
{
    if (writer_ok(out) && out->used > 0)
        out->status = store_buffer(out);
    out->used = 0;
}

static cantle_status complete_file(text_writer *out)
{
    flush(out);
    TRY(out->status);
    if (out->compressed)
        TRY(packer_finish(&out->file, out->error));
    if (out->temporary[0] && fsync(out->file.descriptor) != 0 && errno != EINVAL)
        return write_failure(out);
    return CANTLE_OK;
}

cantle_status writer_close(text_writer *out, cantle_status status)
{
    if (status == CANTLE_OK)
        status = complete_file(out);
    packer_close(&out->file);
    free(out->buffer);
    if (out->file.descriptor >= 0 && close(out->file.descriptor) != 0 && status == CANTLE_OK)
        status = write_failure(out);
    if (out->temporary[0] && status == CANTLE_OK && rename(out->temporary, out->target) != 0)
        status = write_failure(out);
    if (out->temporary[0] && status != CANTLE_OK)
        unlink(out->temporary);
    return status;
}

void write_span(text_writer *out, span text)
{
    out->written += (int64_t)text.size;
    while (text.size > 0) {
        if (out->used == BUFFER_BYTES)
            flush(out);
        size_t size = text.size < BUFFER_BYTES - out->used ? text.size : BUFFER_BYTES - out->used;
        memcpy(out->buffer + out->used, text.text, size);
        out->used += size;
        text = (span){text.text + size, text.size - size};
    }
}

void write_real(text_writer *out, double value)
{
    char text[NUMBER_TEXT_BYTES];
    write_span(out, span_between(text, format_real(value, text)));
}

void write_count(text_writer *out, int64_t count)
{
    char text[NUMBER_TEXT_BYTES];
    write_span(out, span_between(text, format_count(count, text)));
}
