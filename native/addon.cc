#include "addon.h"

#include <alloca.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "pool.h"

// A development build has only one of them.
extern "C" __attribute__((weak)) const Code kal_baseline[], kal_avx2[];

// A routine with what its plain calls need.
struct Bound {
  Routine routine;
  Load* load;
  size_t arrayCount;
  Operand* operands;
};

namespace {

// As `plugin/runtime/native.ts` fills them. Each column then has two: its kind, and its value if it is a number.
enum Slot { kRoutine, kCount, kRun, kThreads, kArrayCount, kColumns };

const Code* chooseTable(bool isPortable) {
#if defined(__x86_64__)
  const bool hasAvx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  if (kal_avx2 && hasAvx2 && !(isPortable && kal_baseline)) return kal_avx2;
#endif
  return (void)isPortable, kal_baseline;
}

uint32_t toInteger(napi_env env, napi_value value) {
  uint32_t integer = 0;
  napi_get_value_uint32(env, value, &integer);
  return integer;
}

napi_value makeFunction(napi_env env, napi_callback callback, void* data) {
  napi_value function = nullptr;
  napi_create_function(env, nullptr, 0, callback, data, &function);
  return function;
}

void compute(Bound& bound) { bound.load->slots[0] = bound.routine.code.entry(&bound.load->context, bound.operands, 0); }

napi_value callSimply(napi_env env, napi_callback_info info) {
  void* bound;
  napi_get_cb_info(env, info, nullptr, nullptr, nullptr, &bound);
  compute(*static_cast<Bound*>(bound));
  return nullptr;
}

napi_value callCarefully(napi_env env, napi_callback_info info) {
  constexpr size_t kUsual = 4;
  const Arguments<Bound, kUsual> usual(env, info);
  Bound& bound = *usual.data;
  const auto takeArrays = [&](const napi_value* arrays) {
    for (size_t at = 0; at < bound.routine.parameterCount; at++) {
      if (!bound.routine.isArray[at]) continue;
      Operand& operand = bound.operands[at];
      napi_get_typedarray_info(env, *arrays++, nullptr, &operand.size, const_cast<void**>(&operand.data), nullptr, nullptr);
    }
  };
  if (bound.arrayCount > kUsual) takeArrays(Arguments<Bound, kMostParameters>(env, info, bound.arrayCount).values);
  else if (bound.arrayCount) takeArrays(usual.values);
  if (!(bound.routine.traits & (kFails | kEffects))) return compute(bound), nullptr;
  Context& context = bound.load->context;
  return attempt(context, bound.routine.traits, [&] { compute(bound); }) ? nullptr : failureValue(env, context.failure);
}

// bind(index, traits, parameterCount), with a 1 in the slot of each array parameter: the function for plain calls.
napi_value bind(napi_env env, napi_callback_info info) {
  const Arguments<Load, 3> arguments(env, info);
  Load& load = *arguments.data;
  const size_t index = toInteger(env, arguments.values[0]), count = toInteger(env, arguments.values[2]);
  auto* bound = static_cast<Bound*>(std::calloc(1, sizeof(Bound) + count * (sizeof(Operand) + sizeof(bool))));
  if (!bound) return nullptr;
  load.bound[index] = bound;
  bound->load = &load;
  bound->operands = reinterpret_cast<Operand*>(bound + 1);
  auto* isArray = reinterpret_cast<bool*>(bound->operands + count);
  for (size_t at = 0; at < count; at++) {
    bound->arrayCount += isArray[at] = load.slots[at] != 0;
    bound->operands[at] = {load.slots + at, 0};
  }
  Routine& routine = bound->routine;
  routine.code = load.table[index];
  routine.traits = toInteger(env, arguments.values[1]);
  routine.parameterCount = count;
  routine.isArray = isArray;
  if (routine.traits & kFails) load.context.limit = stackLimit();
  return makeFunction(env, bound->arrayCount || routine.traits & (kFails | kEffects) ? callCarefully : callSimply, bound);
}

// run(...arrays)
napi_value runJob(napi_env env, napi_callback_info info) {
  constexpr size_t kUsual = 6;
  const Arguments<Load, kUsual> usual(env, info);
  const Load& load = *usual.data;
  const auto arrayCount = static_cast<size_t>(load.slots[kArrayCount]);
  Job job;
  job.columns = static_cast<Column*>(alloca((routineInSlots(load).parameterCount + 1) * sizeof(Column)));
  const bool fits = arrayCount <= kUsual
                        ? describeJob(env, load, usual.values, job)
                        : describeJob(env, load, Arguments<Load, kMostParameters + 1>(env, info, arrayCount).values, job);
  if (!fits) return failureValue(env, job.failure);
  pool::run(job, load.context.limit.load(std::memory_order_relaxed));
  return job.failedAt.load(std::memory_order_relaxed) == kNoElement ? nullptr : failureValue(env, job.failure);
}

// willFill(buffer): taking fresh memory a small page at a time costs more than most batches do.
napi_value willFill(napi_env env, napi_callback_info info) {
  constexpr uintptr_t kHugePage = 2 << 20;
  void* data;
  size_t bytes;
  if (napi_get_arraybuffer_info(env, Arguments<Load, 1>(env, info).values[0], &data, &bytes) != napi_ok) return nullptr;
  const uintptr_t start = reinterpret_cast<uintptr_t>(data), first = (start + kHugePage - 1) & -kHugePage;
  if (first < start + bytes) madvise(reinterpret_cast<void*>(first), (start + bytes - first) & -kHugePage, MADV_HUGEPAGE);
  return nullptr;
}

void unload(void* data) {
  auto* load = static_cast<Load*>(data);
  std::for_each(load->bound, load->bound + load->boundCount, std::free);
  std::free(load);
}

// open(slots, entryCount, threads, isPortable): the functions of one load, or nothing if no code suits this CPU.
napi_value open(napi_env env, napi_callback_info info) {
  const Arguments<void, 4> arguments(env, info);
  const Code* table = chooseTable(toInteger(env, arguments.values[3]));
  const size_t count = toInteger(env, arguments.values[1]);
  auto* load = table ? static_cast<Load*>(std::calloc(1, sizeof(Load) + count * sizeof(Bound*))) : nullptr;
  if (!load) return nullptr;
  load->table = table;
  load->bound = reinterpret_cast<Bound**>(load + 1);
  load->boundCount = count;
  napi_get_typedarray_info(env, arguments.values[0], nullptr, nullptr, reinterpret_cast<void**>(&load->slots), nullptr, nullptr);
  napi_add_env_cleanup_hook(env, unload, load);
  pool::setCapacity(toInteger(env, arguments.values[2]));

  napi_value functions;
  napi_create_object(env, &functions);
  const auto add = [&](const char* name, napi_callback callback) {
    napi_set_named_property(env, functions, name, makeFunction(env, callback, load));
  };
  add("bind", bind);
  add("run", runJob);
  add("willFill", willFill);
  add("start", startJob);
  add("cancel", cancelJob);
  add("progress", jobProgress);
  return functions;
}

}  // namespace

Routine& routineInSlots(const Load& load) { return load.bound[static_cast<size_t>(load.slots[kRoutine])]->routine; }

bool describeJob(napi_env env, const Load& load, const napi_value* arrays, Job& job) {
  const double* slots = load.slots;
  const Routine& routine = *(job.routine = &routineInSlots(load));
  job.count = static_cast<int64_t>(slots[kCount]);
  job.run = static_cast<int64_t>(slots[kRun]);
  job.threads = static_cast<unsigned>(slots[kThreads]);
  const auto refuse = [&](FailureCode code, size_t parameter) {
    job.failure = {code, static_cast<double>(parameter), 0, {}};
    return false;
  };
  for (size_t at = 0; at <= routine.parameterCount; at++) {
    Column& column = job.columns[at];
    column.kind = static_cast<Kind>(static_cast<int>(slots[kColumns + 2 * at]));
    if (column.kind >= Kind::number) {
      std::fill_n(column.values, kGroup, slots[kColumns + 2 * at + 1]);
      continue;
    }
    const bool isOut = at == routine.parameterCount;
    const size_t needed = isOut && job.run ? (job.count + job.run - 1) / job.run : isOut || !routine.isArray[at] ? job.count : 0;
    const auto status = napi_get_typedarray_info(env, *arrays++, nullptr, &column.length, &column.data, nullptr, nullptr);
    if (status != napi_ok || column.length < needed) return refuse(kShortArray, at);
  }
  const Column& out = job.columns[routine.parameterCount];
  for (size_t at = 0; at < routine.parameterCount; at++) {
    const Column& input = job.columns[at];
    const bool isSameView = input.kind == out.kind && input.data == out.data && !routine.isArray[at];
    if (input.kind < Kind::number && !isSameView && overlap(input, out)) return refuse(kOverlap, at);
  }
  return true;
}

napi_value failureValue(napi_env env, const Failure& failure) {
  const bool hasMessage = failure.code == kException || failure.code == kNoResources;
  napi_value parts[4], list;
  napi_create_int32(env, failure.code, &parts[0]);
  napi_create_double(env, failure.index, &parts[1]);
  napi_create_double(env, failure.length, &parts[2]);
  napi_create_string_utf8(env, hasMessage ? failure.message : "", NAPI_AUTO_LENGTH, &parts[3]);
  if (napi_create_array(env, &list) != napi_ok) return nullptr;
  for (uint32_t at = 0; at < 4; at++) napi_set_element(env, list, at, parts[at]);
  return list;
}

extern "C" __attribute__((visibility("default"))) napi_value napi_register_module_v1(napi_env env, napi_value exports) {
  napi_set_named_property(env, exports, "open", makeFunction(env, open, nullptr));
  return exports;
}
