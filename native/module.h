// What the shim and a module's object agree on. `plugin/compiler/codegen/entries.ts` is the other side.
// The shim uses nothing of the C++ library that needs linking, which keeps each module's link short.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

struct Context;

// An array and its length, or a column of numbers and a mask for the index into it.
struct Operand {
  const void* data;
  size_t size;
};

struct Code {
  double (*entry)(Context*, const Operand*, size_t element);
  // Returns how many elements it computed. Null for a function that does not run across lanes.
  size_t (*kernel)(Context*, const Operand*, double* out, size_t count);
};

// No kernel is wider, and a sum adds in groups of this many.
constexpr size_t kGroup = 16;
constexpr size_t kMostParameters = 255;

// As in `plugin/runtime/traits.ts`.
enum Trait : unsigned { kFails = 1, kEffects = 2, kUnbounded = 4, kInexact = 16 };

struct Routine {
  Code code;
  unsigned traits;
  size_t parameterCount;
  const bool* isArray;
  // How long an element took last time, which says whether to wake threads.
  std::atomic<float> nanoseconds;
  // For the trials in `schedule.cc`.
  std::atomic<float> sinceTrial;
  std::atomic<int> scalarWins;
};
