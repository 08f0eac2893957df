/* The kernel dialect in OpenCL C 1.2. The host defines SUB_GROUP_SHUFFLE where the device has it, or INLINE_PTX as an
 * NVIDIA device's major compute capability. */
#ifdef __OPENCL_VERSION__

#if REAL_BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

#define uint8_t uchar
#define uint16_t ushort
#define int32_t int
#define uint32_t uint
#define int64_t long
#define uint64_t ulong

#define GLOBAL __global
#define LOCAL __local
#define FUNCTION static inline __attribute__((always_inline))
#define GROUP_MEMORY __local
#define THREAD_ID ((int)get_local_id(0))
#define GROUP_ID ((int64_t)get_group_id(0))
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define bits_of(value) as_uint(value)
#define float_of(bits) as_float(bits)
#define STREAMED(address) (*(address))
#define AWAIT_PREVIOUS_KERNEL()

/* A struct of pointers cannot be an argument, so each array comes as a buffer and an offset in bytes. */
#define WHERE_ARRAY(type, name) __global uchar *where_##name, long where_##name##_offset,
#define WHERE_INTEGER(name) long where_##name,
#define WHERE_REAL(name) real where_##name,
#define OP_ARRAY(type, name) __global uchar *op_##name, long op_##name##_offset,
#define OP_INTEGER(name) long op_##name,
#define OP_REAL(name) real op_##name,
#define KERNEL(name, first, second) \
    __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void name( \
        first##_FIELDS(WHERE_ARRAY, WHERE_INTEGER, WHERE_REAL) second##_FIELDS(OP_ARRAY, OP_INTEGER, OP_REAL) int end)
#define LEAN_KERNEL(groups, name, first, second) KERNEL(name, first, second)

#define WHERE_POINTER(type, name) (__global type *)(where_##name + where_##name##_offset),
#define WHERE_SCALAR(name) where_##name,
#define OP_POINTER(type, name) (__global type *)(op_##name + op_##name##_offset),
#define OP_SCALAR(name) op_##name,
#define UNPACK_VIEWS(first, second) \
    const first##_view where = {first##_FIELDS(WHERE_POINTER, WHERE_SCALAR, WHERE_SCALAR)}; \
    const second##_view op = {second##_FIELDS(OP_POINTER, OP_SCALAR, OP_SCALAR)}

/* The host pays for each argument at every launch. Where all arrays lie in one buffer, a compact kernel takes that and
 * a struct for each view, with an offset in place of each pointer, or -1 for null. A real is the first bytes of a long,
 * since not every driver keeps a field's alignment. */
#define PLACE_FIELD(type, name) long name;
#define COMPACT_KERNEL(name, first, second) \
    typedef struct { \
        struct { \
            first##_FIELDS(PLACE_FIELD, INTEGER_FIELD, INTEGER_FIELD) \
        } where; \
        struct { \
            second##_FIELDS(PLACE_FIELD, INTEGER_FIELD, INTEGER_FIELD) \
        } op; \
    } name##_places; \
    __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void name(__global uchar *block, \
                                                                               const name##_places places)

#if REAL_BITS == 64
#define REAL_IN(word) as_double(word)
#else
#define REAL_IN(word) as_float2(word).x
#endif
#define PLACED(type, place) (place < 0 ? 0 : (__global type *)(block + place)),
#define WHERE_PLACED(type, name) PLACED(type, places.where.name)
#define WHERE_GIVEN(name) places.where.name,
#define WHERE_GIVEN_REAL(name) REAL_IN(places.where.name),
#define OP_PLACED(type, name) PLACED(type, places.op.name)
#define OP_GIVEN(name) places.op.name,
#define OP_GIVEN_REAL(name) REAL_IN(places.op.name),
#define UNPACK_COMPACT_VIEWS(first, second) \
    const first##_view where = {first##_FIELDS(WHERE_PLACED, WHERE_GIVEN, WHERE_GIVEN_REAL)}; \
    const second##_view op = {second##_FIELDS(OP_PLACED, OP_GIVEN, OP_GIVEN_REAL)}

#ifdef INLINE_PTX
#define LAST_PIECE_FINISHES 1
#define MAY_SKIP_BARRIERS 1
#define FRESH(address) (*(const volatile __global real *)(address))
#define AFTER_LAST_TICKET() __asm__ volatile("" ::: "memory")
#if INLINE_PTX >= 7
#define RELEASING_ATOM "atom.release.gpu"
#else
#define RELEASING_ATOM "membar.gl; atom" /* which also empties the L1 cache */
#endif
FUNCTION uint take_ticket(__global uint *counter, uint last)
{
    uint ticket;
    __asm__ volatile(RELEASING_ATOM ".global.inc.u32 %0, [%1], %2;"
                     : "=r"(ticket)
                     : "l"(counter), "r"(last)
                     : "memory");
    return ticket;
}
FUNCTION uint first_lane_of(uint value)
{
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(value));
    return value;
}
#else
#define LAST_PIECE_FINISHES 0 /* OpenCL 1.2 orders no memory between groups */
#define MAY_SKIP_BARRIERS 0   /* PoCL 3.1 miscompiles a kernel that some groups leave before its barriers */
#define FRESH(address) (*(address))
#endif

#if defined(INLINE_PTX)
#define SHUFFLE_LANES SLICE_LANES
#define WIDEST_SHUFFLE(lanes) ((lanes) / 2)
FUNCTION uint shuffle_word(uint value, int distance)
{
    uint moved;
    __asm__ volatile("shfl.sync.down.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(moved) : "r"(value), "r"(distance));
    return moved;
}
#if REAL_BITS == 64
#define shuffle_down(value, distance) \
    as_double((uint2)(shuffle_word(as_uint2(value).x, distance), shuffle_word(as_uint2(value).y, distance)))
#else
#define shuffle_down(value, distance) as_float(shuffle_word(as_uint(value), distance))
#endif
#elif defined(SUB_GROUP_SHUFFLE)
/* The compiler picks a width for each kernel. A wide sub-group holds several slices, and all of it must take every
 * shuffle. */
#define SHUFFLE_LANES (GROUP_SIZE % get_max_sub_group_size() ? 1 : min((int)get_max_sub_group_size(), (int)SLICE_LANES))
#define WIDEST_SHUFFLE(lanes) (SHUFFLE_LANES / 2)
#define shuffle_down(value, distance) sub_group_shuffle_xor(value, (uint)(distance))
#else
#define SHUFFLE_LANES 1
#define WIDEST_SHUFFLE(lanes) 0
#define shuffle_down(value, distance) (value)
#endif

#endif
