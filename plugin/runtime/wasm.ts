// The runtime of a module that is WebAssembly, in a browser or in Node.
import { findOverlap } from './jobs.ts'
import { makeModule, routinesOf } from './module.ts'
import type { Module } from './module.ts'
import { Trait } from './spec.ts'
import type { Job, ModuleSpec } from './spec.ts'
import { instantiate } from './wasm/instance.ts'
import type { MathFunctions } from './wasm/instance.ts'
import { makeWorkers } from './wasm/workers.ts'

/** `wasm/worker.ts`, bundled. The package's build puts it here. */
declare const WORKER_SCRIPT: string

export interface WasmModule extends Module {
  calls: ((...args: never[]) => number)[]
}

/** `mathText` is `math` as source, for the workers. */
export function load(base64: string, spec: ModuleSpec, math: MathFunctions = {}, mathText = '{}'): WasmModule {
  const text = atob(base64)
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
  const compiled = new WebAssembly.Module(bytes)
  const { exports, run } = instantiate(compiled, spec, math)
  const routines = routinesOf(spec)
  const host = globalThis.process
  const cores =
    host?.getBuiltinModule?.('node:os').availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 1
  const threads = Math.min(cores, Number(host?.env?.KAL_THREADS) || cores)
  const out = new Float64Array(1)
  const once = (index: number, inputs: Job['inputs']): Job => ({
    routine: routines[index],
    inputs,
    count: 1,
    out,
    run: 0,
    threads: 1,
  })
  const constants = Array.from({ length: spec.constants[1] }, (_, index) => once(spec.constants[0] + index, []))
  const start = makeWorkers(`${WORKER_SCRIPT};kal.serve(${mathText})`, [compiled, spec, constants], threads)
  const module = makeModule(spec, routines, { threads, run: (job) => findOverlap(job) ?? run(job), start })
  const calls = routines.map(({ index, traits, kinds }) => {
    const direct = exports[`f${index}`]
    if (traits & Trait.fails || kinds.some((kind) => kind !== 'number')) {
      return (...args: Job['inputs']) => {
        const failure = run(once(index, args))
        return failure ? module.fail(index, failure) : out[0]
      }
    }
    // A function with loops takes a context, but reads it only if it can fail.
    return traits & Trait.unbounded ? direct.bind(undefined, 0) : direct
  })
  return { ...module, calls }
}
