#define UNIFORM
#define BATCH(name)                                                                           \
  void name(const double* restrict xs, const double* restrict ys, double* restrict out, int n) { \
    for (int i = 0; i < n; i++) out[i] = name##_one(xs[i], ys[i]);                            \
  }
#include "scalar.h"

double fib(double n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

double tak(double x, double y, double z) {
  return y < x ? tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y)) : z;
}

void axpy(double a, const double* restrict x, double* restrict y, int n) {
  for (int i = 0; i < n; i++) y[i] = a * x[i] + y[i];
}
