// Stands between the shim and a user's C or C++.
#include <cstdio>
#include <exception>
#include <mutex>

#include "context.h"

extern "C" bool kal_guard(Work work, Context& context, void* body) {
  // Workers and async calls share the linked code's globals, and it need not be thread-safe.
  static std::mutex turn;
  const std::lock_guard<std::mutex> holding(turn);
  const auto fail = [&](const char* message) {
    context.failure.code = kException;
    std::snprintf(context.failure.message, sizeof context.failure.message, "linked C++ code threw: %s", message);
    return false;
  };
  bool finished;
  try {
    finished = work(context, body);
  } catch (const std::exception& error) {
    finished = fail(error.what());
  } catch (const char* message) {
    finished = fail(message);
  } catch (...) {
    finished = fail("a value that is not a std::exception");
  }
  // Keeps what it printed in order with what JavaScript prints.
  std::fflush(stdout);
  return finished;
}
