#include "pool.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

#include <algorithm>

int64_t now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

namespace pool {
namespace {

constexpr size_t kStackBytes = 8 << 20;
constexpr time_t kIdleSeconds = 1;
// Sleeping and being woken takes about as long as this.
constexpr int64_t kSpinNanoseconds = 50'000;

// None of these has a destructor, so threads can run on while the process exits.
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t jobArrived = PTHREAD_COND_INITIALIZER;
pthread_cond_t runnerLeft = PTHREAD_COND_INITIALIZER;
Link<Job> waiting, shared;
unsigned capacity = 1, threads = 0, busy = 0;
std::atomic<unsigned> waitingCount{0}, arrivals{0};

struct Lock {
  Lock() { pthread_mutex_lock(&mutex); }
  ~Lock() { pthread_mutex_unlock(&mutex); }
};

template <typename Test>
void spinUntil(Test test) {
  for (const int64_t end = now() + kSpinNanoseconds; !test() && now() < end;) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
  }
}

void join(Job& job, Runner& runner) {
  job.runners.append(runner.link);
  job.runnerCount++;
}

void finish(Job& job) {
  job.link.leave();
  job.isFinished = true;
  if (job.finish) job.finish(job);
  pthread_cond_broadcast(&runnerLeft);
}

void leave(Job& job, Runner& runner) {
  runner.link.leave();
  if (--job.runnerCount == 0) finish(job);
}

void stopWaiting(Job& job) {
  job.link.leave();
  waitingCount--;
}

// Called and left with the lock held.
bool serveOne(uintptr_t limit) {
  Job* job = waiting.find([](Job&) { return true; });
  const bool isHelper = !job;
  if (job) stopWaiting(*job);
  else job = shared.find([](Job& job) { return job.runnerCount < job.threads && job.next < job.count; });
  if (!job) return false;
  Runner runner;
  runner.context.limit = limit;
  join(*job, runner);
  busy++;
  pthread_mutex_unlock(&mutex);
  work(*job, runner, isHelper);
  pthread_mutex_lock(&mutex);
  busy--;
  leave(*job, runner);
  return true;
}

void* serve(void*) {
  const uintptr_t limit = stackLimit();
  pthread_setname_np(pthread_self(), "kal");
  const Lock lock;
  for (;;) {
    while (serveOne(limit)) continue;
    const unsigned seen = arrivals;
    pthread_mutex_unlock(&mutex);
    spinUntil([&] { return arrivals != seen; });
    pthread_mutex_lock(&mutex);
    timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += kIdleSeconds;
    if (arrivals == seen && pthread_cond_timedwait(&jobArrived, &mutex, &deadline) != 0 && arrivals == seen) break;
  }
  threads--;
  return nullptr;
}

// Sees to it that this many threads are free, as far as the capacity and the system allow.
void wake(unsigned wanted) {
  arrivals++;
  for (unsigned woken = 0; woken < std::min(wanted, threads - busy); woken++) pthread_cond_signal(&jobArrived);
  if (threads >= std::min(capacity, busy + wanted)) return;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  // Signals are Node's business, but a fault must still reach a debugger or a crash handler.
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  for (pthread_t thread; threads < std::min(capacity, busy + wanted); threads++) {
    if (pthread_create(&thread, &attributes, serve, nullptr) != 0) break;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
}

// Elements before a failure still run, since the error is the first element's.
void stopFrom(Job& job, size_t element) {
  job.failedAt = element;
  job.next = job.count;
  job.runners.each([&](Runner& runner) {
    if (runner.start >= element) runner.context.limit = kInterrupt;
  });
}

}  // namespace

void setCapacity(unsigned count) {
  const Lock lock;
  capacity = std::max(capacity, count);
}

void run(Job& job, uintptr_t stackLimit) {
  Runner runner;
  runner.context.limit.store(stackLimit, std::memory_order_relaxed);
  work(job, runner, false);
  if (!job.isShared.load(std::memory_order_relaxed)) return;
  spinUntil([&] { return job.runnerCount == 1; });
  const Lock lock;
  leave(job, runner);
  while (!job.isFinished) pthread_cond_wait(&runnerLeft, &mutex);
}

bool start(Job& job) {
  const Lock lock;
  wake(waitingCount + 1);
  if (threads == 0) return false;
  waiting.append(job.link);
  waitingCount++;
  return true;
}

void cancel(Job& job, bool wait) {
  const Lock lock;
  if (job.isFinished) return;
  job.failure.code = kInterrupted;
  stopFrom(job, 0);
  if (job.runnerCount == 0) {
    stopWaiting(job);
    finish(job);
  }
  while (wait && !job.isFinished) pthread_cond_wait(&runnerLeft, &mutex);
}

void share(Job& job, Runner& sharer) {
  const Lock lock;
  job.isShared = true;
  if (!job.finish) join(job, sharer);
  shared.append(job.link);
  wake(job.threads - 1);
}

void fail(Job& job, size_t element, const Failure& failure) {
  const Lock lock;
  if (failure.code == kInterrupted || element >= job.failedAt) return;
  job.failure = failure;
  stopFrom(job, element);
}

bool isStarving() { return waitingCount.load(std::memory_order_relaxed) > 0; }

}  // namespace pool
