/* Overrides a constant from the environment, for experiments. */
#include <stdlib.h>
static inline double tuned(const char *name, double value)
{
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : value;
}
#define TUNE(name, value) tuned("T_" #name, value)
