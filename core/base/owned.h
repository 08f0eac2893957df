/* Handles that a scope owns, so that TRY may leave it at any point. */
#ifndef CANTLE_CORE_BASE_OWNED_H
#define CANTLE_CORE_BASE_OWNED_H

#include <cantle/cantle.h>

#include <stddef.h>

/* Declares a pointer whose object, unless NULL, is destroyed when the scope ends. */
#define OWNED(type) __attribute__((cleanup(release_##type))) __typeof__(type) *

/* Yields such a pointer, and leaves it NULL. */
#define HAND_OVER(pointer) \
    ({ \
        __typeof__(pointer) handed = (pointer); \
        (pointer) = NULL; \
        handed; \
    })

/* A new object with these initialisers, for free to release. NULL when memory ran out. */
#define NEW(type, ...) ((type *)heap_copy(&(type){__VA_ARGS__}, sizeof(type)))
void *heap_copy(const void *source, size_t size);

#define OWNABLE(type, destroy) \
    static inline void release_##type(__typeof__(type) **held) \
    { \
        destroy(*held); \
    }

OWNABLE(cantle_block_matrix, cantle_block_matrix_destroy)
OWNABLE(cantle_device, cantle_device_close)
OWNABLE(cantle_graph, cantle_graph_destroy)
OWNABLE(cantle_host_matrix, cantle_host_matrix_destroy)
OWNABLE(cantle_iis, cantle_iis_destroy)
OWNABLE(cantle_krylov, cantle_krylov_destroy)
OWNABLE(cantle_model, cantle_model_destroy)
OWNABLE(cantle_pagerank, cantle_pagerank_destroy)
OWNABLE(cantle_preconditioner, cantle_preconditioner_destroy)
OWNABLE(cantle_ranging, cantle_ranging_destroy)
OWNABLE(cantle_result, cantle_result_destroy)
OWNABLE(cantle_solver, cantle_solver_destroy)
OWNABLE(cantle_system, cantle_system_destroy)
OWNABLE(cantle_triangular, cantle_triangular_destroy)
OWNABLE(cantle_vector, cantle_vector_destroy)

#endif
