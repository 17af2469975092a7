// A library in cuBLAS's manner, whose routines show what they were given.
#include <atomic>
#include <cstdint>

struct Handle {
  void* stream;
};
static std::atomic<int> made{0}, refusals{0};

extern "C" {
int cublasCreate_v2(Handle** handle) { return ++made, *handle = new Handle{}, 0; }
int cublasSetStream_v2(Handle* handle, void* stream) { return handle->stream = stream, 0; }
int cublasShow(Handle* handle, void** self, void** stream, int* count) {
  return *self = handle, *stream = handle->stream, *count = made, 0;
}
int cublasSadd(int n, const float* alpha, double* sum) { return *sum = n + double(*alpha), 0; }
int cublasDadd(int n, const double* alpha, double* sum) { return *sum = n + *alpha, 0; }
int cublasZadd(int n, const double* alpha, double* sum) { return *sum = n + alpha[1], 0; }
int cublasMix(int a, double x, std::int64_t b, signed char c, int d, int e, int f, double y, int g,
              int h, signed char i, std::int64_t j, const int* k, double* seen, int* last) {
  double all[] = {1. * a, x, 1. * b, 1. * c, 1. * d, 1. * e, 1. * f, y, 1. * g, 1. * h, 1. * i, 1. * j};
  for (double each : all) *seen++ = each;
  return *last = -*k, 0;
}
int cublasFail(int status) { return status; }
int cublasAllocate(int* tries) { return *tries = ++refusals, *tries % 2 ? 3 : 0; }
}
