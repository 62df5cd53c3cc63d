// The runtime of a module that is WebAssembly, in a browser or in Node.
import { findOverlap } from './jobs.ts'
import { makeModule, routinesOf } from './module.ts'
import type { Module } from './module.ts'
import * as Trait from './traits.ts'
import type { ModuleSpec } from './spec.ts'
import { runOn } from './wasm/batch.ts'
import { contextFor, instantiate } from './wasm/machine.ts'
import type { Imports } from './wasm/machine.ts'
import { makeWorkers } from './wasm/workers.ts'

/** `wasm/worker.ts`, bundled. The package's build puts it here. */
declare const WORKER_SCRIPT: string

export interface WasmModule extends Module {
  calls: ((...args: never[]) => number)[]
}

/** A file of the runtime that only some modules need: its imports, and the same as source for the workers. */
interface Extra {
  imports: Imports
  source: string
}

export function load(base64: string, spec: ModuleSpec, ...extras: Extra[]): WasmModule {
  const text = atob(base64)
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
  const compiled = new WebAssembly.Module(bytes)
  const [firstConstant, constants] = spec.constants
  const context = contextFor(constants)
  const machine = instantiate(compiled, context, Object.assign({}, ...extras.map(({ imports }) => imports)))
  const routines = routinesOf(spec)
  const host = globalThis.process
  const cores =
    host?.getBuiltinModule?.('node:os').availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 1
  const threads = Math.min(cores, Number(host?.env?.KAL_THREADS) || cores)
  const script = `${WORKER_SCRIPT};kal.serve({${extras.map(({ source }) => `...${source}`)}})`
  const start = makeWorkers(
    script,
    [compiled, context, Array.from({ length: constants }, (_, at) => firstConstant + at)],
    threads,
  )
  const module = makeModule(spec, routines, {
    threads,
    allocate: (size) => new ArrayBuffer(size),
    run: (job) => findOverlap(job) ?? runOn(machine, context, job),
    start,
  })
  const calls = routines.map(({ index, traits, kinds }) => {
    if (traits & Trait.fails || kinds.some((kind) => kind !== 'number'))
      return (...args: unknown[]) => module.evaluate(index, args)
    const direct = machine.exports[`f${index}`]
    // A function with loops takes a context, but reads it only if it can fail.
    return traits & Trait.unbounded ? direct.bind(undefined, 0) : direct
  })
  return { ...module, calls }
}
