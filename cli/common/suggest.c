#include "cli/common/command.h"

#include "core/base/parallel.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 31, MOST_EDITS = 2, SHARED_START = 3 };

/* Levenshtein's distance, blind to the case of `typed`. */
static int edit_distance(const char *typed, const char *name)
{
    int length = (int)strnlen(name, LONGEST_NAME), row[LONGEST_NAME + 1];
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int replace = diagonal + (tolower((unsigned char)*typed) != name[j - 1]);
            diagonal = row[j];
            row[j] = (int)min_int(replace, 1 + min_int(row[j], row[j - 1]));
        }
    }
    return row[length];
}

void consider_name(suggestion *guess, const char *name)
{
    int distance = edit_distance(guess->typed, name);
    if (strncasecmp(guess->typed, name, SHARED_START) == 0) /* "tolerance" for "tol", "time" for "time-limit" */
        distance = (int)min_int(distance, MOST_EDITS + 1);
    else if (distance > MOST_EDITS || distance >= (int)strlen(guess->typed))
        return;
    if (!guess->best || distance < guess->distance) {
        guess->best = name;
        guess->distance = distance;
    }
}
