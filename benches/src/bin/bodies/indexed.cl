// The jobs of `indexed.rs`, with the same algorithms and no checks.
#pragma OPENCL FP_CONTRACT OFF

#define IN global const float *restrict
#define OUT global float *restrict

kernel void stencil_2d(OUT out, IN a, ulong n) {
  size_t x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  if (y > 0 && y < n - 1 && x > 0 && x < n - 1)
    out[i] = 0.25f * (a[i - n] + a[i + n] + a[i - 1] + a[i + 1]);
}

kernel void stencil_3d(OUT out, IN a, ulong n) {
  size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), i = (z * n + y) * n + x;
  if (z > 0 && z < n - 1 && y > 0 && y < n - 1 && x > 0 && x < n - 1)
    out[i] = a[i - n * n] + a[i + n * n] + a[i - n] + a[i + n] + a[i - 1] + a[i + 1] - 6 * a[i];
}

kernel void convolution(OUT out, IN a, IN weights, ulong n) {
  size_t x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (size_t v = 0; v < 5; ++v)
    for (size_t u = 0; u < 5; ++u)
      sum += weights[v * 5 + u] * a[(y + v) * (n + 4) + x + u];
  out[y * n + x] = sum;
}

kernel void bias(OUT out, IN a, IN b, ulong n) {
  size_t x = get_global_id(0), i = get_global_id(1) * n + x;
  out[i] = a[i] + b[x];
}

kernel void product(OUT out, IN a, IN b, ulong n) {
  size_t x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (size_t k = 0; k < n; ++k)
    sum += a[y * n + k] * b[k * n + x];
  out[y * n + x] = sum;
}

kernel void csr(OUT out, global const uint *restrict starts, global const uint *restrict columns,
                IN values, IN x) {
  size_t row = get_global_id(0);
  float sum = 0;
  for (size_t k = starts[row]; k < starts[row + 1]; ++k)
    sum += values[k] * x[columns[k]];
  out[row] = sum;
}
