// Computes a stretch of elements, converting inputs and results a block at a time.
#include <alloca.h>

#include <algorithm>

#include "job.h"

namespace {

// Conversions go through buffers that stay in the first-level cache.
constexpr size_t kStagingDoubles = 2048;
constexpr size_t kLargestBlock = 512;

// Adds up runs of elements in the order of the language's `sum`.
class Totals {
 public:
  Totals(const Job& job, size_t first) : job_(job), run_(job.run ? first / job.run : 0) {}

  void add(const double* values, size_t at, size_t count) {
    for (const size_t stop = at + count; at < stop; run_++) {
      const size_t end = std::min((run_ + 1) * job_.run, job_.count);
      Pair partials[kPairs];
      for (size_t pair = 0; pair < kPairs; pair++) partials[pair] = at > run_ * job_.run ? kept_[pair] : Pair{};
      for (const size_t last = std::min(end, stop); at + kGroup <= last; at += kGroup, values += kGroup) {
        for (size_t pair = 0; pair < kPairs; pair++) partials[pair] += Pair{values[2 * pair], values[2 * pair + 1]};
      }
      if (stop < end) {
        for (size_t pair = 0; pair < kPairs; pair++) kept_[pair] = partials[pair];
        return;
      }
      double rest = 0;
      for (; at < end; at++) rest += *values++;
      const auto quarter = [&](size_t pair) { return partials[pair] + partials[pair + 4]; };
      const Pair folded = (quarter(0) + quarter(2)) + (quarter(1) + quarter(3));
      static_cast<double*>(job_.columns[job_.routine->parameterCount].data)[run_] = folded[0] + folded[1] + rest;
    }
  }

 private:
  using Pair = double __attribute__((vector_size(16)));
  static constexpr size_t kPairs = kGroup / 2;
  const Job& job_;
  size_t run_;
  Pair kept_[kPairs] = {};
};

}  // namespace

size_t computeChunk(Job& job, Context& context, size_t first, size_t end, Manner manner) {
  const Routine& routine = *job.routine;
  const size_t parameters = routine.parameterCount;
  const Column& out = job.columns[parameters];
  const bool isFallible = routine.traits & kFails;
  // A failed kernel's inputs are read again, so it must not have overwritten them.
  const bool stagesOutput = job.run || out.kind != Kind::f64 || isFallible || manner.isTrial;
  const auto isStaged = [&](size_t at) {
    return !routine.isArray[at] && job.columns[at].kind != Kind::f64 && job.columns[at].kind != Kind::number;
  };
  size_t buffers = stagesOutput;
  for (size_t at = 0; at < parameters; at++) buffers += isStaged(at);
  const size_t block = buffers ? std::clamp(kStagingDoubles / buffers / kGroup * kGroup, kGroup, kLargestBlock) : end - first;
  auto* const staging = static_cast<double*>(__builtin_alloca_with_align(buffers * block * sizeof(double) + 1, 512));
  auto* const operands = static_cast<Operand*>(alloca((parameters + 1) * sizeof(Operand)));
  const bool mayStop = isFallible || job.finish || routine.traits & kEffects;
  Totals totals(job, first);

  for (; first < end; first += block) {
    const size_t count = std::min(block, end - first);
    double* buffer = staging;
    for (size_t at = 0; at < parameters; at++) {
      const Column& column = job.columns[at];
      if (routine.isArray[at]) {
        operands[at] = {column.data, column.length};
      } else if (column.kind == Kind::number) {
        operands[at] = {column.values, 0};
      } else if (column.kind == Kind::f64) {
        operands[at] = {static_cast<double*>(column.data) + first, SIZE_MAX};
      } else {
        readElements(column, first, count, buffer);
        operands[at] = {buffer, SIZE_MAX};
        buffer += block;
      }
    }
    double* const results = stagesOutput ? buffer : static_cast<double*>(out.data) + first;
    volatile size_t done = 0;
    const auto inLanes = [&] { done = routine.code.kernel(&context, operands, results, count); };
    const auto oneByOne = [&] {
      for (size_t at = done; at < count; done = ++at) results[at] = routine.code.entry(&context, operands, at);
    };
    const auto run = [&](auto body) { return mayStop ? attempt(context, routine.traits, body) : (body(), true); };
    // If the kernel fails, going one by one finds the first element that does.
    if (manner.inLanes && count >= 2) run(inLanes);
    if (context.limit == kInterrupt) return context.failure.code = kInterrupted, first;
    const bool finished = done == count || run(oneByOne);
    if (!job.run && stagesOutput && !manner.isTrial) writeElements(results, first, done, out);
    if (!finished) return first + done;
    if (job.run && !manner.isTrial) totals.add(results, first, count);
  }
  return kNoElement;
}
