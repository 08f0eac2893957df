/* Cantle inside a CUDA program. It works on the program's stream and arrays, between the program's own kernels, and
 * copies nothing. */
#include <cantle/cantle.h>
#include <cstdio>
#include <cstdlib>

enum { SIZE = 1 << 20, THREADS = 256, NO_GPU = 77 };

static cantle_error error;

static void check(cantle_status status)
{
    if (status != CANTLE_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static void check(cudaError_t code)
{
    if (code != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(code));
        exit(code == cudaErrorNoDevice || code == cudaErrorInsufficientDriver ? NO_GPU : 1);
    }
}

/* Row i of A takes the difference x[i + 1] - x[i], around a ring, and x[i] = i. */
__global__ void assemble(int *start, int *col, double *value, double *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    start[0] = 0;
    start[i + 1] = 2 * i + 2;
    col[2 * i] = i;
    col[2 * i + 1] = (i + 1) % SIZE;
    value[2 * i] = -1;
    value[2 * i + 1] = 1;
    x[i] = i;
}

__global__ void double_each(double *y)
{
    y[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}

int main()
{
    cudaStream_t stream;
    int *start, *col;
    double *value, *x, *y;
    check(cudaStreamCreate(&stream));
    check(cudaMalloc(&start, (SIZE + 1) * sizeof *start));
    check(cudaMalloc(&col, 2 * SIZE * sizeof *col));
    check(cudaMalloc(&value, 2 * SIZE * sizeof *value));
    check(cudaMalloc(&x, SIZE * sizeof *x));
    check(cudaMalloc(&y, SIZE * sizeof *y));
    assemble<<<SIZE / THREADS, THREADS, 0, stream>>>(start, col, value, x);

    cantle_options *options;
    cantle_device *device;
    cantle_matrix *a;
    cantle_vector *from, *to;
    cantle_sparse arrays = {CANTLE_CSR, SIZE,  SIZE,         2 * SIZE,     start,
                            col,        value, CANTLE_INT32, CANTLE_INT32, CANTLE_FP64};
    check(cantle_options_create(&options, &error));
    check(cantle_options_set(options, "backend", "cuda", &error));
    check(cantle_device_attach(options, stream, &device, &error));
    check(cantle_matrix_wrap(device, &arrays, options, &a, &error));
    check(cantle_vector_wrap(device, CANTLE_FP64, SIZE, x, 0, &from, &error));
    check(cantle_vector_wrap(device, CANTLE_FP64, SIZE, y, 0, &to, &error));

    double total, expected = 4.0 * (SIZE - 1);
    check(cantle_spmv(1, a, from, 0, to, &error));
    double_each<<<SIZE / THREADS, THREADS, 0, stream>>>(y);
    check(cudaGetLastError());
    check(cantle_norm(to, CANTLE_NORM_1, &total, &error));
    printf("|2Ax| is %.0f, and should be %.0f\n", total, expected);

    cantle_vector_destroy(from);
    cantle_vector_destroy(to);
    cantle_matrix_destroy(a);
    cantle_device_close(device);
    cantle_options_destroy(options);
    return total == expected ? 0 : 1;
}
