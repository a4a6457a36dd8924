// Has what real files have: a `using`, short macros and a `main`.
#include <sycl/sycl.hpp>

using namespace sycl;
#define T unsigned
#define I 1

struct point {
  int x, y;
};

// Takes as long as `rounds` says.
void iterate(queue &q, const T *from, T *to, size_t len, T rounds) {
  q.parallel_for(len, [=](id<1> i) {
    T value = from[i];
    for (T round = 0; round < rounds; ++round)
      value = (value ^ value >> 7) * STEP;
    to[i] = value;
  });
}

namespace math {
template <class Real> event scale(Real *data, int len, Real factor, queue q) {
  return q.parallel_for(len, [=](id<1> i) { data[i] *= factor; });
}
} // namespace math

static point shift(queue &q, point *all, const point &by) noexcept {
  q.single_task([=] { all[0] = {all[0].x + by.x, all[0].y + by.y}; }).wait();
  return {-by.x, -by.y};
}

// Reads and writes on the host, and counts on the order of its two kernels.
void add_first(queue &q, T *shared, size_t len) {
  const T first = std::exchange(shared[0], 0);
  q.parallel_for(len, [=](id<1> i) { shared[i] += first; });
  queue taken = std::move(q);
  taken.parallel_for(len, [=](id<1> i) { shared[i] *= 2; });
}

void fail(queue &q, T *data, int how) {
  q.single_task([=] { data[0] += I; });
  if (how == 0)
    throw std::runtime_error("on purpose");
  if (how == 1)
    throw 7;
  if (how == 2)
    throw std::bad_alloc();
  q.parallel_for(nd_range<1>(1 << 20, 1 << 20), [=](nd_item<1>) {});
}

// Reads every kind of id, along each axis.
void sum_ids(queue &q, size_t *out) {
  q.parallel_for(nd_range<3>({2, 6, 20}, {1, 3, 4}), [=](nd_item<3> it) {
    size_t sum = 0;
    for (int axis = 0; axis < 3; ++axis)
      sum = sum * 1000 + it.get_global_id(axis) + 3 * it.get_local_id(axis) +
            7 * it.get_group(axis) + it.get_local_range(axis) + 2 * it.get_group_range(axis);
    out[it.get_global_linear_id()] = sum;
  });
}

int main() {}
