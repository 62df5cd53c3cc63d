// The runtime of a module that is a Node addon. It imports nothing, so that any bundler can take it as it is.
import { kindCode } from './arrays.ts'
import type { Numbers } from './arrays.ts'
import { findOverlap, stage } from './jobs.ts'
import { makeModule, routinesOf } from './module.ts'
import type { Module } from './module.ts'
import type { Engine, Failure, Job, ModuleSpec } from './spec.ts'

type Call = (...arrays: Numbers[]) => Failure | undefined

/** `native/addon.cc` */
interface Addon {
  open(slots: Float64Array, entries: number, threads: number, isPortable: number): Shim | undefined
}

interface Shim {
  bind(index: number, traits: number, parameters: number): Call
  run: Call
  willFill(buffer: ArrayBuffer): void
  start(done: (failure?: Failure) => void, ...arrays: Numbers[]): object | Failure
  cancel(handle: object): void
  progress(handle: object): number
}

export interface NativeModule extends Module {
  /** A plain call's numbers go in here, and its result comes back in the first. */
  slots: Float64Array
  calls: Call[]
}

const firstColumn = 5
const [numberKind, countingKind] = [9, 10]
/** What the shim cannot read, such as a plain array, goes to it in windows of about this many elements. */
const windowLength = 1 << 16
const worthHugePages = 4 << 20

function openAddon(location: string | URL, builtFor: string): Addon {
  const path =
    typeof location === 'string' ? location : process.getBuiltinModule('node:url').fileURLToPath(location.href)
  const holder = { exports: {} }
  try {
    process.dlopen(holder, path)
  } catch (cause) {
    const advice = process.getBuiltinModule('node:fs').existsSync(path)
      ? `It was built for ${builtFor}, and this is ${process.platform}-${process.arch}. Build on the system that you deploy to, or with output: 'wasm'`
      : 'Deploy the .node file together with the bundle'
    throw new Error(`Cannot load the addon of a .kal module (${(cause as Error).message}). ${advice}.`, { cause })
  }
  return holder.exports as Addon
}

function threadCount(): number {
  const cores = process.getBuiltinModule('node:os').availableParallelism()
  const cap = process.env.KAL_THREADS
  if (!cap) return cores
  if (!/^[1-9]\d*$/.test(cap)) throw new RangeError(`KAL_THREADS must be a whole number from 1 up, but is "${cap}"`)
  return Math.min(Number(cap), cores)
}

function makeEngine(shim: Shim, slots: Float64Array, threads: number): Engine {
  /** Describes a job in the slots, and gives the arrays to pass; nothing if the shim cannot read one. */
  function describe({ routine, inputs, count, out, run, threads: allowed }: Job): Numbers[] | undefined {
    const parameters = routine.kinds.length
    // Room for the usual number, since growing would cost more than the rest of this.
    const arrays = [out, out, out, out]
    let passed = 0
    for (let at = 0, slot = firstColumn; at <= parameters; at++, slot += 2) {
      const input = at < parameters ? inputs[at] : out
      if (typeof input === 'number') {
        slots[slot] = numberKind
        slots[slot + 1] = input
      } else if ((slots[slot] = kindCode(input)) >= 0) {
        arrays[passed++] = input as Numbers
      } else if ('length' in input) {
        return undefined
      } else {
        slots[slot] = countingKind
        slots[slot + 1] = input.from
      }
    }
    slots[0] = routine.index
    slots[1] = count
    slots[2] = run
    slots[3] = allowed
    slots[4] = passed
    return arrays
  }

  function runInWindows(job: Job): Failure | undefined {
    const length = Math.min(job.count, job.run ? Math.ceil(windowLength / job.run) * job.run : windowLength)
    const buffers: Float64Array[] = []
    for (let first = 0; first < job.count; first += length) {
      const count = Math.min(length, job.count - first)
      const buffer = (at: number): Float64Array => (buffers[at] ??= new Float64Array(length)).subarray(0, count)
      const inputs = job.routine.kinds.map((kind, at) => {
        const input = job.inputs[at]
        if (kind !== 'number' || typeof input === 'number') return input
        if (!('length' in input)) return { from: first }
        return kindCode(input) < 0
          ? stage(job, at, first, buffer(at))
          : (input as Numbers).subarray(first, first + count)
      })
      const target = job.run ? job.out.subarray(first / job.run) : job.out.subarray(first, first + count)
      const out = kindCode(target) < 0 ? buffer(inputs.length) : target
      const failure = shim.run(...(describe({ ...job, inputs, count, out }) ?? []))
      if (failure) return failure
      if (out !== target) target.set(out)
    }
    return undefined
  }

  return {
    threads,
    allocate(bytes) {
      const buffer = new ArrayBuffer(bytes)
      if (bytes >= worthHugePages) shim.willFill(buffer)
      return buffer
    },
    run(job) {
      const arrays = describe(job)
      if (!arrays) return findOverlap(job) ?? runInWindows(job)
      // Spreading costs as much as the call.
      return arrays.length <= 4 ? shim.run(arrays[0], arrays[1], arrays[2], arrays[3]) : shim.run(...arrays)
    },
    start(job, done) {
      const arrays = describe(job) ?? []
      // The shim holds this function, and so the arrays, until the job ends.
      const handle = shim.start(
        (failure) => {
          arrays.length = 0
          done(failure)
        },
        ...arrays,
      )
      if (!Array.isArray(handle)) return { cancel: () => shim.cancel(handle), progress: () => shim.progress(handle) }
      queueMicrotask(() => done(handle as Failure))
      return { cancel() {}, progress: () => 0 }
    },
  }
}

/** `addon` is where the addon is, or the addon itself if the bundler has loaded it. */
export function load(addon: string | URL | Addon, builtFor: string, spec: ModuleSpec): NativeModule {
  const routines = routinesOf(spec)
  const parameters = routines.reduce((most, { kinds }) => Math.max(most, kinds.length), 0)
  const slots = new Float64Array(new ArrayBuffer(8 * (firstColumn + 2 * (parameters + 1))))
  const threads = threadCount()
  const library = typeof addon === 'object' && 'open' in addon ? addon : openAddon(addon, builtFor)
  const shim = library.open(slots, routines.length, threads, Number(process.env.KAL_CPU === 'baseline'))
  if (!shim) throw new Error('This .kal module is a development build for a CPU with AVX2. Use a production build.')
  const calls = routines.map(({ index, traits, kinds }) => {
    slots.set(kinds.map((kind) => Number(kind !== 'number')))
    return shim.bind(index, traits, kinds.length)
  })
  return { ...makeModule(spec, routines, makeEngine(shim, slots, threads)), slots, calls }
}
