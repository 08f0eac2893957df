#include "tests/support/files.h"

#include "tests/support/support.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char logged[4096];
static char folder[PATH_MAX];

int enter_scratch_folder(void **state)
{
    const char *root = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/cantle-test-XXXXXX", root ? root : "/tmp");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int visit_files(const char *path, bool removing)
{
    int count = 0;
    DIR *listing = opendir(path);
    if (!listing)
        return -1;
    for (const struct dirent *file = NULL; (file = readdir(listing));) {
        count += strcmp(file->d_name, ".") != 0 && strcmp(file->d_name, "..") != 0;
        if (removing)
            unlinkat(dirfd(listing), file->d_name, 0);
    }
    closedir(listing);
    return count;
}

int leave_scratch_folder(void **state)
{
    visit_files(folder, true);
    return chdir("/") == 0 ? rmdir(folder) : -1;
}

int count_files(void)
{
    return visit_files(".", false);
}

void put_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

const char *file_start(const char *path)
{
    static char text[4096];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    return text;
}

static void record_line(void *user, cantle_log_level level, const char *line)
{
    size_t used = strlen(logged);
    snprintf(logged + used, sizeof logged - used, "%s\n", line);
}

cantle_options *logging_options(void)
{
    static cantle_options options;
    options = options_or_defaults(NULL);
    cantle_options_on_log(&options, record_line, NULL);
    logged[0] = 0;
    return &options;
}
