#include "cli/files.h"

#include "cli/console.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char path[PATH_MAX]; /* with links followed */
    char draft[PATH_MAX + 32];
    mode_t mode;
    bool is_special;
} target;

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool names_a_matrix(const char *path)
{
    return fnmatch("*.@(mtx|mm|tar|tgz)?(.gz|.bz2|.xz|.zst|.zip)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool same_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int64_t estimate_text_size(const char *path)
{
    enum { USUAL_COMPRESSION = 12 };
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return 0;
    bool compressed = fnmatch("*.@(gz|tgz|bz2|xz|zst|zip)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    return file.st_size * (compressed ? USUAL_COMPRESSION : 1);
}

cantle_status file_error(const char *verb, const char *path, cantle_error *error)
{
    return FAIL(error, CANTLE_FILE_ERROR, "cannot %s %s: %s", verb, path, strerror(errno));
}

bool close_written(FILE *stream)
{
    bool lost = ferror(stream);
    return fclose(stream) == 0 && !lost;
}

static bool find_target(const char *path, target *out)
{
    struct stat existing;
    if (stat(path, &existing) != 0) {
        mode_t mask = umask(077);
        umask(mask);
        *out = (target){.mode = 0666 & ~mask};
        snprintf(out->path, sizeof out->path, "%s", path);
        return errno == ENOENT;
    }
    *out = (target){.mode = existing.st_mode & 0777, .is_special = !S_ISREG(existing.st_mode)};
    errno = EISDIR;
    return !S_ISDIR(existing.st_mode) && access(path, W_OK) == 0 && (out->is_special || realpath(path, out->path));
}

/* Writes a draft in the target's folder, and renames it only if `keep` and once it is all on the disk. */
static bool write_draft(target *file, void (*fill)(FILE *, const void *), const void *content, bool keep)
{
    int folder_length = (int)(basename(file->path) - file->path);
    snprintf(file->draft, sizeof file->draft, "%.*s.cantle-XXXXXX", folder_length, file->path);
    int descriptor = mkstemp(file->draft);
    if (descriptor < 0)
        return false;
    fchmod(descriptor, file->mode); /* some file systems have no permissions */
    FILE *stream = fdopen(descriptor, "w");
    bool written = stream;
    if (stream) {
        fill(stream, content);
        written = fflush(stream) == 0 && (!keep || fsync(descriptor) == 0);
        written = close_written(stream) && written;
    } else {
        close(descriptor);
    }
    if (written && keep && rename(file->draft, file->path) == 0)
        return true;
    int cause = errno;
    unlink(file->draft);
    errno = cause;
    return written && !keep;
}

static void fill_with_text(FILE *stream, const void *text)
{
    fputs(text, stream);
}

cantle_status check_replaceable(const char *path, cantle_error *error)
{
    target file;
    if (find_target(path, &file) && (file.is_special || write_draft(&file, fill_with_text, "\n", false)))
        return CANTLE_OK;
    return file_error("write", path, error);
}

static bool write_directly(const char *path, void (*fill)(FILE *, const void *), const void *content)
{
    FILE *stream = fopen(path, "w");
    if (stream)
        fill(stream, content);
    return stream && close_written(stream);
}

cantle_status replace_file(const char *path, void (*fill)(FILE *stream, const void *content), const void *content,
                           cantle_error *error)
{
    target file;
    if (find_target(path, &file) &&
        (file.is_special ? write_directly(path, fill, content) : write_draft(&file, fill, content, true)))
        return CANTLE_OK;
    return file_error("write", path, error);
}
