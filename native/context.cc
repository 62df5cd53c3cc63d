#include "context.h"

#include <pthread.h>

#include <algorithm>

namespace {

// Left for the frames between two checks, and for the C library and linked code.
constexpr size_t kReserve = 512 << 10;
// Under `ulimit -s unlimited`, the main thread's stack is said to have terabytes.
constexpr size_t kLargestStack = 256 << 20;

uintptr_t findLimit() {
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) {
    // It needs /proc. Any thread that runs JavaScript has about this much.
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - kReserve;
  }
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  const size_t usable = std::min(size, kLargestStack);
  return reinterpret_cast<uintptr_t>(lowest) + size - usable + std::min(kReserve, usable / 4);
}

}  // namespace

uintptr_t stackLimit() {
  // Asking takes up to a quarter of a millisecond.
  static thread_local uintptr_t limit = 0;
  return limit ? limit : limit = findLimit();
}

extern "C" [[noreturn]] void kal_fail(Context* context, int code, double index, double length) {
  context->failure.code = context->limit == kInterrupt ? kInterrupted : code;
  context->failure.index = index;
  context->failure.length = length;
  _longjmp(context->escape, 1);
}
