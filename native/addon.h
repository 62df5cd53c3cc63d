// The Node-API side. It trusts `plugin/runtime/native.ts` for types, checks lengths itself, and throws nothing.
#pragma once

#include <node_api.h>

#include "job.h"

struct Bound;
struct Dispatcher;

// One load of the addon. A file can be loaded many times, on many threads.
struct Load {
  const Code* table;
  // JavaScript keeps these alive. They hold a plain call's arguments and result, or a batch's description.
  double* slots;
  Bound** bound;
  size_t boundCount;
  Dispatcher* dispatcher;
  Context context;
};

// A call's arguments, and the data that its function was made with.
template <typename Data, size_t Capacity>
struct Arguments {
  napi_value values[Capacity];
  Data* data;

  Arguments(napi_env env, napi_callback_info info, size_t count = Capacity) {
    napi_get_cb_info(env, info, &count, values, nullptr, reinterpret_cast<void**>(&data));
  }
};

Routine& routineInSlots(const Load&);
// Fills in a job from the slots, and from the typed arrays that they announce. If they will not do, sets its failure.
bool describeJob(napi_env, const Load&, const napi_value* arrays, Job&);
napi_value failureValue(napi_env, const Failure&);

napi_value startJob(napi_env, napi_callback_info);
napi_value cancelJob(napi_env, napi_callback_info);
napi_value jobProgress(napi_env, napi_callback_info);
