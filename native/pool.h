// The addon's threads. They start when there is work, and exit when there has been none for a while.
#pragma once

#include "job.h"

// In nanoseconds.
int64_t now();

namespace pool {

void setCapacity(unsigned threads);

// Runs a job on the calling thread, and on others if it turns out long enough.
void run(Job&, uintptr_t stackLimit);
// Queues an async job. False if no thread could be started for it.
bool start(Job&);
// Interrupts an async job. With `wait`, returns only once no thread is in it.
void cancel(Job&, bool wait);

// For the runners.
void share(Job&, Runner& sharer);
void fail(Job&, size_t element, const Failure&);
bool isStarving();

}  // namespace pool
