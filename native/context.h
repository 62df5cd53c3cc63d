// How a call into a module ends early.
#pragma once

#include <setjmp.h>

#include "module.h"

// As in `plugin/runtime/codes.ts`. A code from zero up is the place of an index error.
enum FailureCode : int { kOverlap = -6, kNoResources, kShortArray, kException, kInterrupted, kOverflow };

struct Failure {
  int code;
  double index = 0, length = 0;
  char message[512];
};

constexpr uintptr_t kInterrupt = UINTPTR_MAX;

struct Context {
  // First, since generated code reads it: the lowest address that the stack may reach, or kInterrupt.
  std::atomic<uintptr_t> limit;
  jmp_buf escape;
  Failure failure;
};

// For the calling thread.
uintptr_t stackLimit();

using Work = bool (*)(Context&, void*);

// Defined only in an addon that links C, C++ or LLVM files. Not hidden: gold gives a missing hidden symbol an address.
extern "C" __attribute__((weak)) bool kal_guard(Work, Context&, void*);

// Runs `body`, and says whether it finished. No frame inside it may need unwinding.
template <typename Body>
bool attempt(Context& context, unsigned traits, Body body) {
  Work work = [](Context& context, void* body) {
    if (_setjmp(context.escape)) return false;
    (*static_cast<Body*>(body))();
    return true;
  };
  return traits & kEffects && kal_guard ? kal_guard(work, context, &body) : work(context, &body);
}
