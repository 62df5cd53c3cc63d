// One call of a function over many elements, and the threads' shares of it.
#pragma once

#include "context.h"
#include "elements.h"
#include "list.h"

struct Runner {
  Context context;
  // The first element of the chunk in hand.
  std::atomic<size_t> start{0};
  Link<Runner> link{this};
};

constexpr size_t kNoElement = SIZE_MAX;

struct Job {
  Routine* routine;
  // One for each parameter, then the output.
  Column* columns;
  size_t count;
  // If not zero, the output gets the total of every so many elements.
  size_t run;
  unsigned threads;
  // Set for an async job, and called with the pool locked.
  void (*finish)(Job&) = nullptr;

  std::atomic<size_t> next{0}, done{0}, failedAt{kNoElement};
  std::atomic<bool> isShared{false};

  // The pool's lock guards the rest, once the job is shared or async.
  std::atomic<unsigned> runnerCount{0};
  bool isFinished = false;
  Link<Runner> runners;
  Link<Job> link{this};
  Failure failure;
};

struct Manner {
  bool inLanes;
  // The results are dropped.
  bool isTrial;
};

// Computes the elements from `first` up to `end`. If one fails, gives its number.
size_t computeChunk(Job&, Context&, size_t first, size_t end, Manner);

// Takes chunks until none is left. A helper also leaves when another job has no thread at all.
void work(Job&, Runner&, bool isHelper);
