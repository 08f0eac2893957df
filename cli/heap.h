/* The program's heap. */
#ifndef CANTLE_CLI_HEAP_H
#define CANTLE_CLI_HEAP_H

/* Has malloc serve all but the largest arrays from huge pages, and keep what is freed. A library may not decide that
 * for its process. Call it before any thread starts; it does nothing without glibc. */
void prefer_huge_heap(void);

#endif
