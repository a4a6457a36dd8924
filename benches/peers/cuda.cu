// The tasks of `ours` and `gpu`, done in CUDA. Streams move 16 bytes for each thread, and the other
// kernels take the fastest of several shapes of block.
#include "cuda.hpp"

#include <cub/block/block_reduce.cuh>

#include <cmath>
#include <map>
#include <vector>

constexpr size_t len = stream_len(false), room = 8 * len;
constexpr int block = 256, bodies = 1 << 16;
char *arrays[3];

__host__ __device__ unsigned noise(int input, size_t i) {
  return unsigned(i + input) * 2654435761u >> 24;
}
float left(size_t i) { return noise(0, i) / 256.0f; }
float right(size_t i) { return noise(1, i) / 256.0f; }

template <class T> __global__ void write_noise(T *a, T *b, size_t count, T scale) {
  if (size_t i = size_t(blockIdx.x) * block + threadIdx.x; i < count)
    a[i] = noise(0, i) / scale, b[i] = noise(1, i) / scale;
}

// A zeroed output and two inputs.
template <class Out, class In> auto views(size_t count, In scale) {
  auto all = std::tuple((Out *)arrays[0], (In *)arrays[1], (In *)arrays[2]);
  write_noise<<<count / block + 1, block>>>(std::get<1>(all), std::get<2>(all), count, scale);
  cudaMemsetAsync(arrays[0], 0, count * sizeof(Out));
  return all;
}

template <class Launch> double launches(size_t count, Launch launch) {
  launch(), finish();
  return time(1, [&](size_t) { time(count, [&](size_t) { launch(); }), finish(); }) / count;
}

template <class Launch>
double best_launches(const std::string &task, std::vector<dim3> shapes, size_t count,
                     Launch launch) {
  static std::map<std::string, dim3> best;
  auto seconds = [&](dim3 shape) { return launches(count, [&] { launch(shape); }); };
  if (!best.count(task))
    best[task] = *std::min_element(shapes.begin(), shapes.end(),
                                   [&](dim3 a, dim3 b) { return seconds(a) < seconds(b); });
  return seconds(best[task]);
}

template <class T, class Host> void check_some(const T *out, size_t count, Host host) {
  for (size_t k = 0; k <= 8; ++k) {
    const size_t i = k < 8 ? k * 0x9e3779b9 % count : count - 1;
    check(std::abs(double(read(out + i)) - host(i)) <= 1e-4 * std::abs(double(host(i))));
  }
}

template <class T, int N> struct alignas(sizeof(T) * N) pack { T at[N]; };

template <int N, class Out, class In, class Formula>
__global__ void map(pack<Out, N> *__restrict__ out, const pack<In, N> *__restrict__ a,
                    const pack<In, N> *__restrict__ b, Formula formula) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const pack<In, N> x = a[i], y = b[i];
  pack<Out, N> result;
  for (int k = 0; k < N; ++k)
    result.at[k] = formula(x.at[k], y.at[k]);
  out[i] = result;
}

const std::vector<dim3> lines = {128, 256, 512};
const std::vector<dim3> tiles = {{32, 4}, {32, 8}, {32, 16}, {64, 4}, {128, 2}, {256, 1}, {16, 16}};

template <class Out, class In, class Formula>
double stream(const std::string &task, Formula formula) {
  constexpr int n = 16 / std::max(sizeof(Out), sizeof(In));
  auto [out, a, b] = views<Out, In>(len, 1);
  double seconds = best_launches(task, lines, 8, [&, out = out, a = a, b = b](dim3 shape) {
    map<n><<<len / n / shape.x, shape>>>((pack<Out, n> *)out, (pack<In, n> *)a, (pack<In, n> *)b,
                                         formula);
  });
  check_some(out, len, [&](size_t i) { return Out(formula(noise(0, i), noise(1, i))); });
  return seconds;
}
#define STREAM(name, In, Out, ...)                                                                 \
  if (task == "stream/" name)                                                                      \
  return stream<Out, In>(task, [] __host__ __device__(In a, In b) { return __VA_ARGS__; })

#define OUT float *__restrict__ out
#define IN const float *__restrict__
#define POSITION                                                                                   \
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y

__global__ void stencil_2d(OUT, IN a, IN, int n) {
  POSITION, i = y * n + x;
  if (y > 0 && y < n - 1 && x > 0 && x < n - 1)
    out[i] = 0.25f * (a[i - n] + a[i + n] + a[i - 1] + a[i + 1]);
}

__global__ void stencil_3d(OUT, IN a, IN, int n) {
  POSITION, z = blockIdx.z, i = (z * n + y) * n + x;
  if (z > 0 && z < n - 1 && y > 0 && y < n - 1 && x > 0 && x < n - 1)
    out[i] = a[i - n * n] + a[i + n * n] + a[i - n] + a[i + n] + a[i - 1] + a[i + 1] - 6 * a[i];
}

__global__ void convolution(OUT, IN a, IN weights, int n) {
  POSITION;
  float sum = 0;
  for (int v = 0; v < 5; ++v)
    for (int u = 0; u < 5; ++u)
      sum += weights[v * 5 + u] * a[(y + v) * (n + 4) + x + u];
  out[y * n + x] = sum;
}

__global__ void product(OUT, IN a, IN b, int n) {
  POSITION;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[y * n + k] * b[k * n + x];
  out[y * n + x] = sum;
}

template <class Host>
double grid(const std::string &task, void (*kernel)(float *, const float *, const float *, int),
            size_t n, size_t planes, size_t count, Host host) {
  auto [out, a, b] = views<float, float>((n + 4) * (n + 4) * planes, 256);
  double seconds = best_launches(task, tiles, count, [&, out = out, a = a, b = b](dim3 shape) {
    kernel<<<dim3(n / shape.x, n / shape.y, planes), shape>>>(out, a, b, n);
  });
  check_some(out, n * n * planes, host);
  return seconds;
}

__host__ __device__ float force(float4 on, const float4 *__restrict__ all, int count) {
  float x = 0, y = 0, z = 0;
#pragma unroll 8
  for (int j = 0; j < count; ++j) {
    const float4 other = all[j];
    const float dx = other.x - on.x, dy = other.y - on.y, dz = other.z - on.z;
    const float square = dx * dx + dy * dy + dz * dz + 0.01f;
    const float scale = other.w / (square * sqrtf(square));
    x += dx * scale, y += dy * scale, z += dz * scale;
  }
  return x * x + y * y + z * z;
}

__global__ void n_body(OUT, const float4 *__restrict__ all, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = force(all[i], all, count);
}

__global__ void tiled_n_body(OUT, const float4 *__restrict__ all, int count) {
  __shared__ float4 tile[block];
  const float4 on = all[blockIdx.x * block + threadIdx.x];
  float x = 0, y = 0, z = 0;
  for (int start = 0; start < count; start += block) {
    tile[threadIdx.x] = all[start + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < block; ++j) {
      const float4 other = tile[j];
      const float dx = other.x - on.x, dy = other.y - on.y, dz = other.z - on.z;
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      const float scale = other.w * inverse * inverse * inverse;
      x += dx * scale, y += dy * scale, z += dz * scale;
    }
    __syncthreads();
  }
  out[blockIdx.x * block + threadIdx.x] = x * x + y * y + z * z;
}

double n_bodies(const std::string &task, void (*kernel)(float *, const float4 *, int),
                std::vector<dim3> shapes) {
  auto [out, a, b] = views<float, float>(4 * bodies, 256);
  double seconds = best_launches(task, shapes, 2, [&, out = out, a = a](dim3 shape) {
    kernel<<<bodies / shape.x, shape>>>(out, (float4 *)a, bodies);
  });
  std::vector<float4> all;
  for (size_t i = 0; i < 4 * bodies; i += 4)
    all.push_back({left(i), left(i + 1), left(i + 2), left(i + 3)});
  check_some(out, bodies, [&](size_t i) { return force(all[i], all.data(), bodies); });
  return seconds;
}

__global__ void shuffles(OUT, IN in) {
  float value = in[blockIdx.x * block + threadIdx.x];
  for (int round = 0; round < 64; ++round) {
    for (int mask = 16; mask > 0; mask /= 2)
      value += __shfl_xor_sync(~0u, value, mask);
    value /= 32;
  }
  out[blockIdx.x * block + threadIdx.x] = value;
}

__global__ void dot(const double *b, const double *c, double *total) {
  double sum = 0;
  for (size_t i = size_t(blockIdx.x) * block + threadIdx.x; i < len; i += gridDim.x * block)
    sum += b[i] * c[i];
  sum = cub::BlockReduce<double, block>().Sum(sum);
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}

__global__ void ones_and_twos(double *b, double *c) {
  const size_t i = size_t(blockIdx.x) * block + threadIdx.x;
  b[i] = 1, c[i] = 2;
}

double dots() {
  double *total = (double *)arrays[0], *b = (double *)arrays[1], *c = (double *)arrays[2];
  int processors;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  ones_and_twos<<<len / block, block>>>(b, c), finish();
  return time(4, [&](size_t) {
    cudaMemsetAsync(total, 0, sizeof(double));
    dot<<<processors * 16, block>>>(b, c, total);
    check(read(total) == 2.0 * len);
  });
}

__global__ void iota(double start, double *out) { out[threadIdx.x] = start + threadIdx.x; }

double small_launches(bool wait) {
  static cudaStream_t stream;
  if (!stream)
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  double *out = (double *)arrays[0];
  cudaMemsetAsync(out, 0, small * sizeof(double), stream), cudaStreamSynchronize(stream);
  double seconds = time(calls, [&](size_t start) {
    iota<<<1, small, 0, stream>>>(start, out);
    if (wait)
      cudaStreamSynchronize(stream);
  });
  cudaStreamSynchronize(stream);
  check(read(out + small - 1) == calls + small - 2);
  return seconds;
}

double run(const std::string &task) {
  using u8 = unsigned char;
  STREAM("map-u8", u8, u8, a * 3 ^ 1);
  STREAM("map-u16", unsigned short, unsigned short, a * 3 ^ 1);
  STREAM("widen", u8, float, a * 0.5f);
  STREAM("copy-f32", float, float, a);
  STREAM("triad-f32", float, float, a + 3 * b);
  STREAM("triad-f64", double, double, a + 3 * b);
  STREAM("maths-f32", float, float, expf(a * -0.01f) * sinf(a));
  STREAM("maths-f64", double, double, exp(a * -0.01) * sin(a));
  STREAM("fill", double, double, 0.1);
  auto inside = [](size_t at, size_t n) { return at % n > 0 && at % n < n - 1; };
  if (constexpr size_t n = 16384; task == "indexed/stencil-2d")
    return grid(task, stencil_2d, n, 1, 4, [&](size_t i) {
      return inside(i, n) && inside(i / n, n)
                 ? 0.25f * (left(i - n) + left(i + n) + left(i - 1) + left(i + 1))
                 : 0;
    });
  if (constexpr size_t n = 512; task == "indexed/stencil-3d")
    return grid(task, stencil_3d, n, n, 4, [&](size_t i) {
      float sum = -6 * left(i);
      for (size_t step : {n * n, n, size_t(1)})
        sum += left(i - step) + left(i + step);
      return inside(i, n) && inside(i / n, n) && inside(i / n / n, n) ? sum : 0;
    });
  if (constexpr size_t n = 8192; task == "indexed/convolution")
    return grid(task, convolution, n, 1, 4, [&](size_t i) {
      float sum = 0;
      for (size_t k = 0; k < 25; ++k)
        sum += right(k) * left((i / n + k / 5) * (n + 4) + i % n + k % 5);
      return sum;
    });
  if (constexpr size_t n = 2048; task == "indexed/product")
    return grid(task, product, n, 1, 2, [&](size_t i) {
      float sum = 0;
      for (size_t k = 0; k < n; ++k)
        sum += left(i / n * n + k) * right(k * n + i % n);
      return sum;
    });
  if (task == "indexed/n-body")
    return n_bodies(task, n_body, {64, 128, 256});
  if (task == "source/n_body")
    return n_bodies(task, tiled_n_body, {block});
  if (constexpr size_t count = 1 << 24; task == "source/shuffles") {
    auto [out, a, b] = views<float, float>(count, 256);
    double seconds =
        launches(4, [out = out, a = a] { shuffles<<<count / block, block>>>(out, a); });
    check_some(out, count, [](size_t i) {
      float sum = 0;
      for (size_t lane = 0; lane < 32; ++lane)
        sum += left(i / 32 * 32 + lane);
      return sum / 32;
    });
    return seconds;
  }
  if (task == "dot")
    return dots();
  if (task == "submit" || task == "launch-wait")
    return small_launches(task != "submit");
  if (task == "burst")
    return time(1, [](size_t) { small_launches(false); }) / calls;
  if (task == "warm/process")
    return time(1, [](size_t) { check(std::system("/proc/$PPID/exe --start") == 0); });
  throw std::invalid_argument("no task " + task);
}

int main(int arguments, char **) {
  for (char *&array : arrays)
    check(cudaMalloc(&array, arguments > 1 ? 4096 : room) == cudaSuccess);
  // With an argument, it is the least that a CUDA program can do.
  if (arguments > 1)
    iota<<<1, small>>>(0, (double *)arrays[0]), finish();
  else
    serve(run);
}
