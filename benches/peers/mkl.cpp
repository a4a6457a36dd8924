// oneMKL, called from C++; src/bin/mkl.rs has the same tasks. Scratch memory is allocated
// beforehand.
#include "contender.hpp"

#include <oneapi/mkl/blas.hpp>
#include <oneapi/mkl/lapack.hpp>
#include <oneapi/mkl/spblas.hpp>

#include <map>
#include <numeric>

using namespace oneapi::mkl;
namespace by_columns = blas::column_major;

namespace {

constexpr size_t few = 16;
constexpr auto plain = transpose::nontrans;
constexpr auto lower = uplo::lower;

void check(double found, double expected) { ::check(std::abs(found / expected - 1) < 1e-9); }

struct tasks {
  sycl::queue queue{sycl::property::queue::in_order()};
  // Memory is kept for the next task, as this crate's pool keeps it.
  std::multimap<size_t, void *> spare, taken;

  template <class T> T *upload(const std::vector<T> &host) {
    const size_t size = host.size() * sizeof(T);
    auto found = spare.find(size);
    void *memory = found == spare.end()
                       ? taken.emplace(size, sycl::malloc_device(size, queue))->second
                       : taken.insert(spare.extract(found))->second;
    queue.memcpy(memory, host.data(), size).wait();
    return static_cast<T *>(memory);
  }

  template <class T> std::vector<T> download(const T *memory, size_t len = 1) {
    std::vector<T> host(len);
    queue.copy(memory, host.data(), len).wait();
    return host;
  }

  double dense(const std::string &routine, int64_t n) {
    std::vector<double> host(n * n), sums(n * few);
    double trace = 0;
    for (int64_t at = 0; at < n * n; ++at) {
      const int64_t row = at % n, column = at / n;
      host[at] = row * column % 17 / 16.0 + (row == column ? n : 0);
      trace += row == column ? host[at] : 0;
      sums[column] += host[at];
    }
    for (size_t at = n; at < n * few; ++at)
      sums[at] = sums[at % n];
    double *a = upload(host), *b = upload(host), *c = upload(host), *x = upload(sums),
           *values = upload(sums);
    int64_t *pivots = upload(std::vector<int64_t>(n));
    constexpr auto some = jobsvd::somevec;
    const int64_t len =
        routine == "eigen" ? lapack::syevd_scratchpad_size<double>(queue, job::vec, lower, n, n)
        : routine == "svd"
            ? lapack::gesvd_scratchpad_size<double>(queue, some, some, n, n, n, n, n)
            : std::max({lapack::getrf_scratchpad_size<double>(queue, n, n, n),
                        lapack::getrs_scratchpad_size<double>(queue, plain, n, few, n, n),
                        lapack::potrf_scratchpad_size<double>(queue, lower, n, n),
                        lapack::potrs_scratchpad_size<double>(queue, lower, n, few, n, n),
                        lapack::geqrf_scratchpad_size<double>(queue, n, n, n),
                        lapack::ormqr_scratchpad_size<double>(queue, side::left, transpose::trans,
                                                              n, few, n, n, n)});
    double *pad = upload(std::vector<double>(len + 1));
    const double seconds = time(1, [&](size_t) {
      if (routine == "gemm") {
        by_columns::gemm(queue, plain, plain, n, n, n, 1.0, a, n, b, n, 0.0, c, n);
      } else if (routine == "syrk") {
        by_columns::syrk(queue, lower, plain, n, n, 1.0, a, n, 0.0, c, n);
      } else if (routine == "trsm") {
        by_columns::trsm(queue, side::left, lower, plain, diag::nonunit, n, n, 1.0, a, n, c, n);
      } else if (routine == "lu") {
        lapack::getrf(queue, n, n, a, n, pivots, pad, len);
        lapack::getrs(queue, plain, n, few, a, n, pivots, x, n, pad, len);
      } else if (routine == "cholesky") {
        lapack::potrf(queue, lower, n, a, n, pad, len);
        lapack::potrs(queue, lower, n, few, a, n, x, n, pad, len);
      } else if (routine == "qr") {
        lapack::geqrf(queue, n, n, a, n, values, pad, len);
        lapack::ormqr(queue, side::left, transpose::trans, n, few, n, a, n, values, x, n, pad, len);
        by_columns::trsm(queue, side::left, uplo::upper, plain, diag::nonunit, n, few, 1.0, a, n, x,
                         n);
      } else if (routine == "eigen") {
        lapack::syevd(queue, job::vec, lower, n, a, n, values, pad, len);
      } else {
        lapack::gesvd(queue, some, some, n, n, a, n, values, b, n, c, n, pad, len);
      }
      queue.wait();
    });
    if (routine == "eigen" || routine == "svd") {
      auto found = download(values, n);
      check(std::accumulate(found.begin(), found.end(), 0.0), trace);
    } else if (routine == "gemm" || routine == "syrk") {
      check(download(c)[0], n * n);
    } else {
      check(download(routine == "trsm" ? c : x)[0], 1);
    }
    return seconds;
  }

  double complex(int64_t n) {
    using T = std::complex<double>;
    T *a = upload(std::vector<T>(n * n, {1, 2})), *c = upload(std::vector<T>(n * n));
    const double seconds = time(1, [&](size_t) {
      by_columns::gemm(queue, transpose::conjtrans, plain, n, n, n, T(1), a, n, a, n, T(0), c, n)
          .wait();
    });
    check(download(c)[0].real(), 5 * n);
    return seconds;
  }

  double scattered(int64_t n, int64_t columns) {
    std::vector<int32_t> starts(n + 1), indices(n * few);
    for (size_t row = 0; row < starts.size(); ++row)
      starts[row] = row * few;
    for (size_t at = 0; at < indices.size(); ++at)
      indices[at] = at % few * (n / few) + at / few * 7 % (n / few);
    sparse::matrix_handle_t a = nullptr;
    sparse::init_matrix_handle(&a);
    sparse::set_csr_data(queue, a, n, n, n * few, index_base::zero, upload(starts), upload(indices),
                         upload(std::vector(n * few, 0.5)))
        .wait();
    double *b = upload(std::vector(n * columns, 3.0)), *c = upload(std::vector(n * columns, 0.0));
    auto product = [&](size_t) {
      if (columns == 1)
        sparse::gemv(queue, plain, 1.0, a, b, 0.0, c).wait();
      else
        sparse::gemm(queue, layout::row_major, plain, plain, 1.0, a, b, columns, columns, 0.0, c,
                     columns)
            .wait();
    };
    time(1, product);
    const double seconds = time(4, product);
    check(download(c)[0], 1.5 * few);
    sparse::release_matrix_handle(queue, &a).wait();
    return seconds;
  }

  double tiny(int64_t n) {
    double *x = upload(std::vector(n, 1.0)), *y = upload(std::vector(n, 0.0));
    const double seconds =
        time(calls, [&](size_t) { by_columns::axpy(queue, n, 1.0, x, 1, y, 1).wait(); });
    check(download(y)[0], calls);
    return seconds;
  }

  double run(const std::string &task) {
    spare.merge(taken);
    const std::string routine = task.substr(0, task.find('-'));
    const int64_t n = std::stol(task.substr(routine.size() + 1));
    return routine == "zgemm"  ? complex(n)
           : routine == "spmv" ? scattered(n, 1)
           : routine == "spmm" ? scattered(n, few)
           : routine == "axpy" ? tiny(n)
                               : dense(routine, n);
  }
};

} // namespace

int main() {
  tasks all;
  serve([&](const std::string &task) { return all.run(task); });
}
