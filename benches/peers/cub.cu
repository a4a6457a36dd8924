// The tasks of `algorithms`, done with CUB and in CUDA. Scratch memory is allocated beforehand.
#include "cuda.hpp"

#include <cub/cub.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cmath>

using u32 = unsigned;
using u64 = unsigned long;

constexpr size_t len = stream_len(false), room = 8 * len;
constexpr int side = 16, tile = 32, group = 256;
char *arrays[3];

template <class Body> __global__ void each(size_t count, Body body) {
  if (size_t i = size_t(blockIdx.x) * group + threadIdx.x; i < count)
    body(i);
}

template <class T, class Number> T *numbers(Number number) {
  T *all = (T *)arrays[1];
  each<<<len / group, group>>>(len, [=] __device__(size_t i) { all[i] = number(hash(i)); });
  return all;
}

template <class Right> void require(size_t count, Right right) {
  u32 *wrong = (u32 *)arrays[2];
  cudaMemset(wrong, 0, sizeof *wrong);
  each<<<count / group + 1, group>>>(count, [=] __device__(size_t i) {
    if (!right(i))
      *wrong = 1;
  });
  check(read(wrong) == 0);
}

template <class Launch> double runs(Launch launch) {
  launch(), finish();
  return time(1, [&](size_t) { launch(), launch(), launch(), finish(); }) / 3;
}

// `call` takes CUB's first two arguments.
template <class Call> auto with_scratch(Call call) {
  return [=] {
    size_t size = room;
    check(call(arrays[2], size) == cudaSuccess);
  };
}
#define CUB(function, ...)                                                                         \
  with_scratch(                                                                                    \
      [&](void *scratch, size_t &size) { return cub::function(scratch, size, __VA_ARGS__); })

template <class T, class Number> double scan(Number number) {
  T *x = numbers<T>(number), *sums = (T *)arrays[0];
  const double seconds = runs(CUB(DeviceScan::InclusiveSum, x, sums, int(len)));
  require(len, [=] __device__(size_t i) { return sums[i] == (i ? sums[i - 1] : 0) + x[i]; });
  return seconds;
}

template <class T> double sort(bool pairs) {
  T *first = numbers<T>([] __device__(u64 hash) { return T(hash); });
  u32 *positions = (u32 *)arrays[1] + len;
  if (pairs)
    each<<<len / group, group>>>(len, [=] __device__(size_t i) { positions[i] = i; });
  cub::DoubleBuffer<T> keys(first, (T *)arrays[0]);
  cub::DoubleBuffer<u32> values(positions, (u32 *)arrays[0] + len);
  auto of_keys = CUB(DeviceRadixSort::SortKeys, keys, int(len));
  auto of_pairs = CUB(DeviceRadixSort::SortPairs, keys, values, int(len));
  finish();
  const double seconds = time(1, [&](size_t) { pairs ? of_pairs() : of_keys(), finish(); });
  require(len - 1, [pairs, key = keys.Current(), value = values.Current()] __device__(size_t i) {
    return key[i] <= key[i + 1] && (!pairs || key[i] == T(hash(value[i])));
  });
  return seconds;
}

struct positive {
  __device__ bool operator()(int x) const { return x > 0; }
};

double filter() {
  int *x = numbers<int>([] __device__(u64 hash) { return int(hash); });
  int *kept = (int *)arrays[0], *count = kept + len;
  auto select = CUB(DeviceSelect::If, x, kept, count, int(len), positive());
  const double seconds =
      runs([&] { select(), check(std::abs(read(count) - int(len / 2)) < 1 << 16); });
  require(read(count), [=] __device__(size_t i) { return kept[i] > 0; });
  return seconds;
}

double histogram() {
  int *x = numbers<int>([] __device__(u64 hash) { return int(hash % 256); });
  u32 *counts = (u32 *)arrays[0];
  const double seconds =
      runs(CUB(DeviceHistogram::HistogramEven, x, counts, 257, 0, 256, int(len)));
  require(256, [=] __device__(size_t i) { return abs(int(counts[i] - len / 256)) < 1 << 13; });
  return seconds;
}

float *fractions() {
  return numbers<float>([] __device__(u64 hash) { return fraction(hash); });
}

double argmax() {
  float *x = fractions();
  auto *most = (cub::KeyValuePair<int, float> *)arrays[0];
  auto find = CUB(DeviceReduce::ArgMax, x, most, int(len));
  const double seconds = runs([&] { find(), read(most); });
  require(len, [=] __device__(size_t i) { return x[i] <= x[most->key]; });
  return seconds;
}

struct times {
  int width;
  __host__ __device__ int operator()(int row) const { return row * width; }
};

double rows(int width) {
  float *x = numbers<float>([] __device__(u64 hash) { return hash % 4; }),
        *sums = (float *)arrays[0];
  auto starts = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), times{width});
  const double seconds =
      runs(CUB(DeviceSegmentedReduce::Sum, x, sums, int(len / width), starts, starts + 1));
  require(1024, [=] __device__(size_t row) {
    float sum = 0;
    for (int k = 0; k < width; ++k)
      sum += x[row * width + k];
    return sum == sums[row];
  });
  return seconds;
}

#define ARGUMENTS float *__restrict__ out, const float *__restrict__ a, int n

__global__ void product(ARGUMENTS) {
  __shared__ float left[tile * tile], right[tile * tile];
  const int row = threadIdx.y, column = threadIdx.x;
  const int y = blockIdx.y * tile + row, x = blockIdx.x * tile + column;
  const float *b = a + n * n;
  float sum = 0;
  for (int k = 0; k < n; k += tile) {
    left[row * tile + column] = a[y * n + k + column];
    right[row * tile + column] = b[(k + row) * n + x];
    __syncthreads();
    for (int j = 0; j < tile; ++j)
      sum += left[row * tile + j] * right[j * tile + column];
    __syncthreads();
  }
  out[y * n + x] = sum;
}

__device__ void pull(float3 &sum, float4 on, float4 other) {
  const float x = other.x - on.x, y = other.y - on.y, z = other.z - on.z;
  const float square = x * x + y * y + z * z + 0.01f, scale = other.w / (square * sqrtf(square));
  sum.x += x * scale, sum.y += y * scale, sum.z += z * scale;
}

__global__ void n_body(ARGUMENTS) {
  __shared__ float4 bodies[group];
  const float4 *all = (const float4 *)a, on = all[blockIdx.x * group + threadIdx.x];
  float3 sum{};
  for (int start = 0; start < n; start += group) {
    bodies[threadIdx.x] = all[start + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < group; ++j)
      pull(sum, on, bodies[j]);
    __syncthreads();
  }
  out[blockIdx.x * group + threadIdx.x] = sum.x * sum.x + sum.y * sum.y + sum.z * sum.z;
}

__global__ void transpose(ARGUMENTS) {
  __shared__ float turned[side * side];
  const int y = threadIdx.y, x = threadIdx.x;
  turned[y * side + x] = a[(blockIdx.x * side + y) * n + blockIdx.y * side + x];
  __syncthreads();
  out[(blockIdx.y * side + y) * n + blockIdx.x * side + x] = turned[x * side + y];
}

template <class Combine> __device__ float over_block(float value, Combine combine) {
  __shared__ typename cub::BlockReduce<float, group>::TempStorage storage;
  __shared__ float total;
  if (value = cub::BlockReduce<float, group>(storage).Reduce(value, combine); threadIdx.x == 0)
    total = value;
  __syncthreads();
  return total;
}

__global__ void softmax(ARGUMENTS) {
  const int i = blockIdx.x * group + threadIdx.x;
  const float4 x = ((const float4 *)a)[i];
  const float most = over_block(fmaxf(fmaxf(x.x, x.y), fmaxf(x.z, x.w)),
                                [](float a, float b) { return fmaxf(a, b); });
  const float4 powers{expf(x.x - most), expf(x.y - most), expf(x.z - most), expf(x.w - most)};
  const float sum =
      over_block(powers.x + powers.y + powers.z + powers.w, [](float a, float b) { return a + b; });
  ((float4 *)out)[i] = {powers.x / sum, powers.y / sum, powers.z / sum, powers.w / sum};
}

// `plain` works out one element of the result from the input.
template <class Plain>
double tiled(void (*kernel)(float *, const float *, int), dim3 groups, dim3 size, int n,
             size_t count, Plain plain) {
  float *a = fractions(), *out = (float *)arrays[0];
  const double seconds = runs([&] { kernel<<<groups, size>>>(out, a, n); });
  require(16, [=] __device__(size_t k) {
    const size_t i = k * 0x9e3779b9 % count;
    return fabsf(out[i] - plain(a, i)) <= 1e-4f * fabsf(out[i]);
  });
  return seconds;
}

double run(const std::string &task) {
  if (task == "scan-u32")
    return scan<u32>([] __device__(u64 hash) { return hash % 4; });
  if (task == "scan-f32")
    return scan<float>([] __device__(u64 hash) { return hash % 3 - 1.0f; });
  if (task == "sort-u32" || task == "sort-pairs")
    return sort<u32>(task == "sort-pairs");
  if (task == "sort-u64")
    return sort<u64>(false);
  if (task == "filter")
    return filter();
  if (task == "histogram")
    return histogram();
  if (task == "argmax")
    return argmax();
  if (task == "long-rows" || task == "short-rows")
    return rows(task == "long-rows" ? 1 << 16 : 32);
  if (constexpr int n = 4096; task == "tiled-product")
    return tiled(product, {n / tile, n / tile}, {tile, tile}, n, n * n,
                 [] __device__(const float *a, size_t i) {
                   float sum = 0;
                   for (int k = 0; k < n; ++k)
                     sum += a[i / n * n + k] * a[n * n + k * n + i % n];
                   return sum;
                 });
  if (constexpr int n = 1 << 16; task == "tiled-n-body")
    return tiled(n_body, n / group, group, n, n, [] __device__(const float *a, size_t i) {
      float3 sum{};
      for (int j = 0; j < n; ++j)
        pull(sum, ((const float4 *)a)[i], ((const float4 *)a)[j]);
      return sum.x * sum.x + sum.y * sum.y + sum.z * sum.z;
    });
  if (constexpr int n = 16384; task == "tiled-transpose")
    return tiled(transpose, {n / side, n / side}, {side, side}, n, len,
                 [] __device__(const float *a, size_t i) { return a[i % n * n + i / n]; });
  if (constexpr int width = 4 * group; task == "tiled-softmax")
    return tiled(softmax, len / width, group, 0, len, [] __device__(const float *a, size_t i) {
      float sum = 0;
      for (int k = 0; k < width; ++k)
        sum += expf(a[i / width * width + k]);
      return expf(a[i]) / sum;
    });
  throw std::invalid_argument("no task " + task);
}

int main() {
  for (char *&array : arrays)
    check(cudaMalloc(&array, room) == cudaSuccess);
  serve(run);
}
