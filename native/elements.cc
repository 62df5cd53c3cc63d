#include "elements.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace {

struct Clamped {
  uint8_t value;
  operator double() const { return value; }
};

template <typename Visit>
void withType(const Column& column, size_t first, Visit visit) {
  switch (column.kind) {
    case Kind::f32: return visit(static_cast<float*>(column.data) + first);
    case Kind::i32: return visit(static_cast<int32_t*>(column.data) + first);
    case Kind::u32: return visit(static_cast<uint32_t*>(column.data) + first);
    case Kind::i16: return visit(static_cast<int16_t*>(column.data) + first);
    case Kind::u16: return visit(static_cast<uint16_t*>(column.data) + first);
    case Kind::i8: return visit(static_cast<int8_t*>(column.data) + first);
    case Kind::u8: return visit(static_cast<uint8_t*>(column.data) + first);
    case Kind::clamped: return visit(static_cast<Clamped*>(column.data) + first);
    default: return visit(static_cast<double*>(column.data) + first);
  }
}

// As JavaScript does, integers wrap around, and NaN and the infinities are 0.
template <typename Integer>
void convert(const double* from, size_t count, Integer* to) {
  // High words order as sizes do. Comparing them lets the compiler vectorise the usual case.
  uint32_t exceeds = 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t bits;
    std::memcpy(&bits, from + i, sizeof bits);
    exceeds |= (static_cast<uint32_t>(bits >> 32) & 0x7fffffff) + (0x80000000 - 0x41e00000);
  }
  if (exceeds >> 31 == 0) {
    for (size_t i = 0; i < count; i++) to[i] = static_cast<Integer>(static_cast<int32_t>(from[i]));
    return;
  }
  for (size_t i = 0; i < count; i++) {
    const double x = std::fabs(from[i]) < 0x1p63 ? from[i] : std::isfinite(from[i]) ? std::fmod(from[i], 0x1p32) : 0;
    to[i] = static_cast<Integer>(static_cast<int64_t>(x));
  }
}

void convert(const double* from, size_t count, Clamped* to) {
  for (size_t i = 0; i < count; i++) {
    // The addition rounds, ties to even, and leaves the result in the low bits.
    const double shifted = std::min(std::max(0.0, from[i]), 255.0) + 0x1p52;
    uint64_t bits;
    std::memcpy(&bits, &shifted, sizeof bits);
    to[i].value = static_cast<uint8_t>(bits);
  }
}

void convert(const double* from, size_t count, float* to) { std::copy_n(from, count, to); }
void convert(const double* from, size_t count, double* to) { std::copy_n(from, count, to); }

}  // namespace

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define FOR_EACH_CPU_LEVEL __attribute__((target_clones("avx2", "default"), flatten))
#else
#define FOR_EACH_CPU_LEVEL
#endif

FOR_EACH_CPU_LEVEL void readElements(const Column& from, size_t first, size_t count, double* to) {
  if (from.kind != Kind::index) return withType(from, first, [&](auto* data) { std::copy_n(data, count, to); });
  const double start = from.values[0] + static_cast<double>(first);
  for (int i = 0; i < static_cast<int>(count); i++) to[i] = start + i;
}

FOR_EACH_CPU_LEVEL void writeElements(const double* from, size_t first, size_t count, const Column& to) {
  withType(to, first, [&](auto* data) { convert(from, count, data); });
}
