#include "bench/rank_stages.h"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform.h>

template <typename real> struct scaled {
    __device__ real operator()(real score, real spread) const
    {
        return score * spread;
    }
};

template <typename real> struct dangling_score {
    const real *score, *spread;
    __host__ __device__ real operator()(int node) const
    {
        return spread[node] == 0 ? score[node] : 0;
    }
};

template <typename real> struct combined {
    const real *mass;
    real damping, uniform;
    __device__ real operator()(real received) const
    {
        return (1 - damping + damping * *mass) * uniform + damping * received;
    }
};

template <typename real> struct change {
    const real *score, *next;
    __host__ __device__ real operator()(int node) const
    {
        return fabs(next[node] - score[node]);
    }
};

template <typename real, typename term> static int sum_nodes(rank_arrays a, term each, real *out, cudaStream_t stream)
{
    auto terms = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), each);
    return cub::DeviceReduce::Sum(a.workspace, a.workspace_bytes, terms, out, a.nodes, stream);
}

template <typename real> static int queue_stage(rank_arrays a, rank_stage stage, cudaStream_t stream)
{
    auto policy = thrust::cuda::par_nosync.on(stream);
    real *score = (real *)a.score, *spread = (real *)a.spread, *share = (real *)a.share, *next = (real *)a.next;
    real *received = (real *)a.received, *totals = (real *)a.totals;
    switch (stage) {
    case STAGE_SCALE:
        thrust::transform(policy, score, score + a.nodes, spread, share, scaled<real>());
        return 0;
    case STAGE_SEGMENTED_SUM:
        return cub::DeviceSegmentedReduce::Sum(a.workspace, a.workspace_bytes,
                                               thrust::make_permutation_iterator(share, a.index), received, a.nodes,
                                               a.start, a.start + 1, stream);
    case STAGE_DANGLING:
        return sum_nodes(a, dangling_score<real>{score, spread}, totals, stream);
    case STAGE_COMBINE:
        thrust::transform(policy, received, received + a.nodes, next,
                          combined<real>{totals, (real)a.damping, (real)(1.0 / a.nodes)});
        return 0;
    default:
        return sum_nodes(a, change<real>{score, next}, totals + 1, stream);
    }
}

extern "C" __attribute__((visibility("default"))) int cantle_rank_stage(const rank_arrays *arrays, rank_stage stage,
                                                                        int is_fp64, void *stream)
try {
    return (is_fp64 ? queue_stage<double> : queue_stage<float>)(*arrays, stage, (cudaStream_t)stream);
} catch (const thrust::system_error &failure) {
    return failure.code().value();
}
