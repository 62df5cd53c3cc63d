// Typed arrays' elements to and from doubles.
#pragma once

#include "module.h"

// In the order of `plugin/runtime/arrays.ts`.
enum class Kind { f64, f32, i32, u32, i16, u16, i8, u8, clamped, number, index };

struct Column {
  Kind kind;
  void* data;
  size_t length;
  // A number fills this, so that a kernel can load it like any column. For an index, the first is its start.
  double values[kGroup];
};

inline bool overlap(const Column& a, const Column& b) {
  constexpr uint8_t kBytes[] = {8, 4, 4, 4, 2, 2, 1, 1, 1};
  const auto start = [](const Column& column) { return reinterpret_cast<uintptr_t>(column.data); };
  const auto end = [&](const Column& column) { return start(column) + column.length * kBytes[static_cast<int>(column.kind)]; };
  return a.length && b.length && start(a) < end(b) && start(b) < end(a);
}

void readElements(const Column& from, size_t first, size_t count, double* to);
void writeElements(const double* from, size_t first, size_t count, const Column& to);
