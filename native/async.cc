// Jobs that run off the event loop. JavaScript keeps their arrays alive, and out of anyone else's reach.
#include <cstdlib>
#include <new>

#include "addon.h"
#include "pool.h"

namespace {

struct Pending : Job {
  Dispatcher* dispatcher;
  napi_ref callback;
  Link<Pending> pending{this};
};

}  // namespace

// Brings finished jobs back to the thread that started them.
struct Dispatcher {
  napi_threadsafe_function channel;
  Link<Pending> pending;
};

namespace {

void deliver(napi_env env, napi_value, void*, void* data) {
  if (!env) return;
  auto* job = static_cast<Pending*>(data);
  job->pending.leave();
  // Only a pending call keeps the process alive.
  if (job->dispatcher->pending.isAlone()) napi_unref_threadsafe_function(env, job->dispatcher->channel);
  napi_value callback, nothing;
  napi_get_reference_value(env, job->callback, &callback);
  napi_delete_reference(env, job->callback);
  napi_get_undefined(env, &nothing);
  const napi_value failure = job->failedAt == kNoElement ? nullptr : failureValue(env, job->failure);
  std::free(job);
  napi_call_function(env, nothing, callback, failure ? 1 : 0, &failure, nullptr);
}

// A worker is ending, and its arrays are about to be freed.
void stopAll(void* data) {
  const Link<Pending>& pending = static_cast<Dispatcher*>(data)->pending;
  pending.each([](Pending& job) { pool::cancel(job, false); });
  pending.each([](Pending& job) { pool::cancel(job, true); });
}

void release(napi_env env, void* data, void*) {
  auto* dispatcher = static_cast<Dispatcher*>(data);
  while (Pending* job = dispatcher->pending.find([](Pending&) { return true; })) {
    job->pending.leave();
    napi_delete_reference(env, job->callback);
    std::free(job);
  }
  std::free(dispatcher);
}

Dispatcher* makeDispatcher(napi_env env) {
  void* memory = std::malloc(sizeof(Dispatcher));
  if (!memory) return nullptr;
  auto* dispatcher = new (memory) Dispatcher;
  napi_value name;
  napi_create_string_utf8(env, "kal", NAPI_AUTO_LENGTH, &name);
  if (napi_create_threadsafe_function(env, nullptr, nullptr, name, 0, 1, dispatcher, release, nullptr, deliver,
                                      &dispatcher->channel) != napi_ok) {
    std::free(memory);
    return nullptr;
  }
  napi_unref_threadsafe_function(env, dispatcher->channel);
  // Hooks run last first, so the jobs stop before the channel closes.
  napi_add_env_cleanup_hook(env, stopAll, dispatcher);
  return dispatcher;
}

Pending& jobOf(napi_env env, napi_callback_info info) {
  void* job;
  napi_get_value_external(env, Arguments<Load, 1>(env, info).values[0], &job);
  return *static_cast<Pending*>(job);
}

}  // namespace

// start(callback, ...arrays): a handle that is good until the callback runs, or a failure.
napi_value startJob(napi_env env, napi_callback_info info) {
  const Arguments<Load, kMostParameters + 2> arguments(env, info);
  Load& load = *arguments.data;
  if (!load.dispatcher) load.dispatcher = makeDispatcher(env);
  const size_t columns = routineInSlots(load).parameterCount + 1;
  void* memory = load.dispatcher ? std::malloc(sizeof(Pending) + columns * sizeof(Column)) : nullptr;
  const Failure exhausted{kNoResources, 0, 0, "no thread could be started"};
  if (!memory) return failureValue(env, exhausted);
  auto* job = new (memory) Pending;
  job->columns = reinterpret_cast<Column*>(job + 1);
  job->dispatcher = load.dispatcher;
  job->finish = [](Job& finished) {
    auto& job = static_cast<Pending&>(finished);
    napi_call_threadsafe_function(job.dispatcher->channel, &job, napi_tsfn_nonblocking);
  };
  const bool fits = describeJob(env, load, arguments.values + 1, *job);
  if (!fits || !pool::start(*job)) {
    const napi_value failure = failureValue(env, fits ? exhausted : job->failure);
    std::free(job);
    return failure;
  }
  job->callback = nullptr;
  napi_create_reference(env, arguments.values[0], 1, &job->callback);
  load.dispatcher->pending.append(job->pending);
  napi_ref_threadsafe_function(env, load.dispatcher->channel);
  napi_value handle = nullptr;
  napi_create_external(env, job, nullptr, nullptr, &handle);
  return handle;
}

napi_value cancelJob(napi_env env, napi_callback_info info) {
  pool::cancel(jobOf(env, info), false);
  return nullptr;
}

napi_value jobProgress(napi_env env, napi_callback_info info) {
  napi_value done = nullptr;
  napi_create_double(env, static_cast<double>(jobOf(env, info).done), &done);
  return done;
}
