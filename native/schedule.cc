// Decides, from timings taken on the way, how large chunks are, when to wake threads, and whether lanes pay.
#include <algorithm>

#include "pool.h"

namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// Waking threads costs about 10 µs, and they start up to 50 µs later.
constexpr float kWorthSharing = 80e3f;
constexpr float kChunkNanoseconds = 25e3f;
constexpr float kFastest = 0.05f;
// Trials take at most this share of a function's time.
constexpr float kTrialShare = 0.01f;
constexpr float kFirstTrialNanoseconds = 500e3f;

bool usesLanes(const Routine& routine) { return routine.code.kernel && routine.scalarWins.load(kRelaxed) < 2; }

// Where few lanes are busy at a time, one element after another is faster. Both give the same bits,
// so now and then a chunk is timed both ways. One win may be noise, so it takes two to give up lanes.
void holdTrial(Job& job, Context& context, size_t first, size_t end) {
  Routine& routine = *job.routine;
  const int64_t started = now();
  if (computeChunk(job, context, first, end, {true, true}) != kNoElement) return;
  const int64_t between = now();
  computeChunk(job, context, first, end, {false, true});
  const int64_t finished = now();
  const bool scalarWon = finished - between < between - started;
  routine.scalarWins.store(scalarWon ? std::min(routine.scalarWins.load(kRelaxed) + 1, 3) : 0, kRelaxed);
  const bool isUndecided = routine.scalarWins.load(kRelaxed) == 1;
  routine.sinceTrial.store(kFirstTrialNanoseconds - (isUndecided ? 0 : (finished - started) / kTrialShare), kRelaxed);
}

}  // namespace

void work(Job& job, Runner& runner, bool isHelper) {
  Routine& routine = *job.routine;
  const bool isUnbounded = routine.traits & kUnbounded;
  const size_t grain = job.run ? job.run : routine.code.kernel && job.count >= kGroup ? kGroup : 1;
  float each = routine.nanoseconds.load(kRelaxed);
  // A first chunk could take minutes, so a function with loops is taken for slow until it has been timed.
  if (each == 0) each = isUnbounded ? kWorthSharing : 100;
  const bool isBrief = each * job.count < kChunkNanoseconds;
  const bool mayShare = job.threads > 1 && job.count > grain && (isUnbounded || !isBrief);
  const bool mayTry = isUnbounded && routine.code.kernel && !(routine.traits & kInexact) && job.count >= 32 * kGroup;
  if (!job.finish && !mayShare && !mayTry) {
    job.failedAt.store(computeChunk(job, runner.context, 0, job.count, {usesLanes(routine), false}), kRelaxed);
    if (job.failedAt.load(kRelaxed) != kNoElement) job.failure = runner.context.failure;
    return;
  }

  int64_t before = now(), spent = 0;
  size_t computed = 0, timed = 0;
  while (!(isHelper && pool::isStarving())) {
    const size_t left = job.count - std::min(job.next.load(kRelaxed), job.count);
    if (left == 0) break;
    const bool isWorthSharing = job.threads > 1 && left > grain && each * left >= kWorthSharing;
    if (isWorthSharing && !job.isShared.load(kRelaxed)) pool::share(job, runner);
    // Chunks grow only as timings bear them out, and shrink near the end so that threads finish together.
    size_t wanted = std::min(static_cast<size_t>(kChunkNanoseconds / each), std::max(16 * computed, job.count / 8));
    if (job.isShared.load(kRelaxed)) wanted = std::min(wanted, left / (2 * job.threads));
    const size_t size = std::max(wanted / grain, size_t{1}) * grain;
    const size_t first = job.next.fetch_add(size);
    runner.start = first;
    if (first >= std::min(job.count, job.failedAt.load())) break;
    const size_t count = std::min(size, job.count - first);
    const bool isTrialDue = mayTry && !isHelper && routine.sinceTrial.load(kRelaxed) >= kFirstTrialNanoseconds;
    // A trial of slow elements would cost more than all that follows could repay.
    if (isTrialDue && each * count < 4 * kChunkNanoseconds + kTrialShare * each * left && count >= kGroup) {
      holdTrial(job, runner.context, first, first + count);
      before = now();
    }
    const size_t failedAt = computeChunk(job, runner.context, first, first + count, {usesLanes(routine), false});
    if (failedAt != kNoElement) return pool::fail(job, failedAt, runner.context.failure);
    if (job.finish) job.done += count;
    computed += count;
    if (timed && count == left && isBrief) break;
    const int64_t after = now(), taken = after - before;
    if (mayTry && !isHelper) routine.sinceTrial.store(routine.sinceTrial.load(kRelaxed) + taken, kRelaxed);
    each = std::max({static_cast<float>(taken) / count, each / 4, kFastest});
    spent += taken;
    timed += count;
    before = after;
  }
  if (timed && !isHelper) routine.nanoseconds.store(std::max(static_cast<float>(spent) / timed, kFastest), kRelaxed);
}
