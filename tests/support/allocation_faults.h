/* Failing host allocations on purpose. A test program links cantle_allocation_faults, and the linker then sends here
 * every call that the program's own code, Cantle included, makes to malloc and its kin. Shared libraries and back-end
 * modules allocate unseen. */
#ifndef CANTLE_TESTS_SUPPORT_ALLOCATION_FAULTS_H
#define CANTLE_TESTS_SUPPORT_ALLOCATION_FAULTS_H

#include <cantle/status.h>

/* Fails the allocation after `successes` more, and none after it. A negative number fails none. */
void fail_allocation_after(int64_t successes);
/* Whether that failure has come. */
bool allocation_has_failed(void);
/* Allocations less frees. Only the difference between two readings means anything. */
int64_t live_allocations(void);

/* Frees what it makes before it returns. */
typedef cantle_status (*fallible_work)(void *user, cantle_error *error);

/* Runs `work` with its first allocation failing, then its second, and so on until it needs no more and succeeds. Each
 * failure must end in CANTLE_NO_MEMORY with a message, and no run may leak. */
void assert_survives_failed_allocations(fallible_work work, void *user);

#endif
