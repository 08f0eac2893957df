/* The options as the library reads them. Each enumeration is in the order of its choices in the option table. */
#ifndef CANTLE_CORE_OPTIONS_H
#define CANTLE_CORE_OPTIONS_H

#include <cantle/options.h>

typedef enum { BACKEND_AUTO, BACKEND_CPU, BACKEND_CUDA, BACKEND_HIP, BACKEND_OPENCL } backend_choice;
typedef enum { PRECISION_AUTO, PRECISION_FP64, PRECISION_FP32, PRECISION_MIXED } precision_choice;
typedef enum { CRITERION_NORM, CRITERION_EACH } criterion_choice;
typedef enum { METHOD_AUTO, METHOD_HALPERN, METHOD_CLASSIC, METHOD_SIMPLEX } method_choice;
typedef enum { POLISH_AUTO, POLISH_ON, POLISH_OFF } polish_choice;
typedef enum { VERTEX_AUTO, VERTEX_ON, VERTEX_OFF } vertex_choice;
typedef enum { SPMV_HEURISTIC, SPMV_MEASURE, SPMV_SCALAR, SPMV_WARP, SPMV_BLOCK, SPMV_SLICED, SPMV_VENDOR } spmv_choice;
typedef enum { SWITCH_OFF, SWITCH_ON } switch_choice;
typedef enum {
    SCHEDULE_AUTO,
    SCHEDULE_MIXED,
    SCHEDULE_LEVELS,
    SCHEDULE_MERGED,
    SCHEDULE_ROWS,
    SCHEDULE_VENDOR
} schedule_choice;
typedef enum {
    PRECONDITIONER_NONE,
    PRECONDITIONER_JACOBI,
    PRECONDITIONER_LU_SGS,
    PRECONDITIONER_ILU
} preconditioner_choice;
typedef enum { KRYLOV_GMRES, KRYLOV_BICGSTAB, KRYLOV_CG } krylov_choice;

struct cantle_options {
    backend_choice backend;
    int64_t device;  /* -1: the back end's first GPU, or else its first device */
    int64_t threads; /* 0: all; read it with options_threads */
    /* From here to the callbacks, a distributed solver takes rank 0's. */
    precision_choice precision;
    spmv_choice spmv;
    double tol;
    double primal_tol, dual_tol, gap_tol; /* 0: as tol */
    criterion_choice criterion;
    double time_limit;       /* INFINITY: none */
    int64_t iteration_limit; /* INT64_MAX: none */
    switch_choice presolve, reusable, relax;
    polish_choice polish;
    method_choice method;
    vertex_choice vertex;
    double checkpoint_interval;

    bool tol_was_set; /* linear systems have another default */
    schedule_choice schedule;
    preconditioner_choice preconditioner;
    int64_t fill, sweeps, rcm_seeds;
    switch_choice quantized;
    krylov_choice krylov;
    int64_t restart;

    cantle_log_callback log;
    cantle_interrupt_callback interrupt;
    cantle_read_callback read;
    cantle_progress_callback progress;
    cantle_checkpoint_callback checkpoint;
    void *log_user, *interrupt_user, *read_user, *progress_user, *checkpoint_user;

    struct cantle_group *group; /* NULL unless distributed */
    int host_rank, core_ranks;  /* as in its channel; 0 without one */
};

/* A copy of `options`, or the defaults for NULL. */
cantle_options options_or_defaults(const cantle_options *options);

/* Replaces the options that must be the same on all ranks by rank 0's. Collective. */
void options_follow(cantle_options *options, struct cantle_group *group);

int options_threads(const cantle_options *options);
/* The same, but by default only this rank's share of cores that several run on. */
int options_rank_threads(const cantle_options *options);
bool options_interrupted(const cantle_options *options);
__attribute__((format(printf, 3, 4))) void log_line(const cantle_options *options, cantle_log_level level,
                                                    const char *format, ...);

const char *backend_name(backend_choice backend);
const char *precision_name(precision_choice precision);
const char *criterion_name(criterion_choice criterion);
const char *spmv_name(spmv_choice variant);

#endif
