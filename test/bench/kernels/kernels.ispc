#define UNIFORM uniform
#define BATCH(name)                                                                                          \
  export void name(uniform const double xs[], uniform const double ys[], uniform double out[], uniform int n) { \
    foreach (i = 0 ... n) out[i] = name##_one(xs[i], ys[i]);                                                 \
  }
#include "scalar.h"
