#include <alloca.h>

#include <algorithm>

#include "job.h"
#include "pool.h"

namespace {

// Conversions go through buffers that stay in the first-level cache.
constexpr size_t kStagingDoubles = 2048;
constexpr size_t kLargestBlock = 512;

// Waking threads costs about 10 µs, and they start up to 50 µs later.
constexpr float kWorthSharing = 100e3f;
constexpr float kChunkNanoseconds = 25e3f;
// Without loops, this many elements are over before the clock is worth reading.
constexpr size_t kSurelyBrief = 64;

// Adds up runs of elements in the order of the language's `sum`.
class Totals {
 public:
  explicit Totals(const Job& job) : job_(job) {}

  void add(const double* values, size_t at, size_t count) {
    for (const size_t stop = at + count; at < stop;) {
      const size_t run = at / job_.run, end = std::min((run + 1) * job_.run, job_.count);
      double partials[kGroup] = {};
      if (at > run * job_.run) std::copy_n(partials_, kGroup, partials);
      for (const size_t last = std::min(end, stop); at + kGroup <= last; at += kGroup, values += kGroup) {
        for (size_t lane = 0; lane < kGroup; lane++) partials[lane] += values[lane];
      }
      if (stop < end) return void(std::copy_n(partials, kGroup, partials_));
      double rest = 0;
      for (; at < end; at++) rest += *values++;
      for (size_t half = kGroup / 2; half > 0; half /= 2) {
        for (size_t lane = 0; lane < half; lane++) partials[lane] += partials[lane + half];
      }
      static_cast<double*>(job_.columns[job_.routine->parameterCount].data)[run] = partials[0] + rest;
    }
  }

 private:
  const Job& job_;
  double partials_[kGroup];
};

// Computes the elements from `first` up to `end`. If one fails, gives its number.
size_t computeChunk(Job& job, Context& context, size_t first, size_t end) {
  const Routine& routine = *job.routine;
  const size_t parameters = routine.parameterCount;
  const Column& out = job.columns[parameters];
  const bool isFallible = routine.traits & kFails;
  // A failed kernel's inputs are read again, so it must not have overwritten them.
  const bool stagesOutput = job.run || out.kind != Kind::f64 || isFallible;
  const auto isStaged = [&](size_t at) {
    return !routine.isArray[at] && job.columns[at].kind != Kind::f64 && job.columns[at].kind != Kind::number;
  };
  size_t buffers = stagesOutput;
  for (size_t at = 0; at < parameters; at++) buffers += isStaged(at);
  const size_t block = buffers ? std::clamp(kStagingDoubles / buffers / kGroup * kGroup, kGroup, kLargestBlock) : end - first;
  auto* const staging = static_cast<double*>(__builtin_alloca_with_align(buffers * block * sizeof(double) + 1, 512));
  auto* const operands = static_cast<Operand*>(alloca((parameters + 1) * sizeof(Operand)));
  const bool mayStop = isFallible || job.finish || routine.traits & kEffects;
  Totals totals(job);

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
    if (routine.code.kernel && count >= 2) run(inLanes);
    if (context.limit == kInterrupt) return context.failure.code = kInterrupted, first;
    const bool finished = done == count || run(oneByOne);
    if (!job.run && stagesOutput) writeElements(results, first, done, out);
    if (!finished) return first + done;
    if (job.run) totals.add(results, first, count);
  }
  return kNoElement;
}

}  // namespace

void work(Job& job, Runner& runner, bool isHelper) {
  Routine& routine = *job.routine;
  const bool isUnbounded = routine.traits & kUnbounded;
  if (!job.finish && (job.threads == 1 || (!isUnbounded && job.count <= kSurelyBrief))) {
    job.failedAt.store(computeChunk(job, runner.context, 0, job.count), std::memory_order_relaxed);
    if (job.failedAt.load(std::memory_order_relaxed) != kNoElement) job.failure = runner.context.failure;
    return;
  }
  const size_t grain = job.run ? job.run : routine.code.kernel && job.count >= kGroup ? kGroup : 1;
  float each = routine.nanoseconds.load(std::memory_order_relaxed);
  // A first chunk could take minutes, so a function with loops is taken for slow until it has been timed.
  if (each == 0) each = isUnbounded ? kWorthSharing : 10;
  const int64_t started = now();
  int64_t before = started;
  size_t computed = 0;

  while (!(isHelper && pool::isStarving())) {
    const size_t left = job.count - std::min(job.next.load(std::memory_order_relaxed), job.count);
    if (left == 0) break;
    const bool isWorthSharing = job.threads > 1 && left > grain && each * left >= kWorthSharing;
    if (isWorthSharing && !job.isShared.load(std::memory_order_relaxed)) pool::share(job, runner);
    // Chunks grow only as timings bear them out, and shrink near the end so that threads finish together.
    size_t wanted = std::min(static_cast<size_t>(kChunkNanoseconds / each), std::max(4 * computed, job.count / 8));
    if (job.isShared.load(std::memory_order_relaxed)) wanted = std::min(wanted, left / (4 * job.threads));
    else if (!isUnbounded) wanted = static_cast<size_t>(kChunkNanoseconds / each);
    const size_t size = std::max(wanted / grain, size_t{1}) * grain;
    const size_t first = job.next.fetch_add(size);
    runner.start = first;
    if (first >= std::min(job.count, job.failedAt.load())) break;
    const size_t count = std::min(size, job.count - first);
    const size_t failedAt = computeChunk(job, runner.context, first, first + count);
    if (failedAt != kNoElement) return pool::fail(job, failedAt, runner.context.failure);
    if (job.finish) job.done += count;
    computed += count;
    const int64_t after = now();
    each = std::max(static_cast<float>(after - before) / count, std::max(each / 4, 0.05f));
    before = after;
  }
  if (computed && !isHelper) {
    routine.nanoseconds.store(std::max(static_cast<float>(before - started) / computed, 0.05f), std::memory_order_relaxed);
  }
}
