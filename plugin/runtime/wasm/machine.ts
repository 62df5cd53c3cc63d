// One instance of a module's WebAssembly. Workers have their own copy of this file, so it is kept small.
import * as Code from '../codes.ts'
import type { Failure } from '../spec.ts'

export type Imports = Record<string, (...args: number[]) => number | void>

/** What to put in memory, and where. */
export type Write = [address: number, bytes: Uint8Array]

export interface Machine {
  exports: Record<string, (...args: number[]) => number>
  /** Grows memory to `end`, makes the writes, and gives the memory. */
  prepare(end: number, writes: Write[]): ArrayBuffer
  /** Fills `results`, which is in memory. Gives how many were computed, and why no more were. */
  compute(index: number, results: Float64Array): [done: number, failure?: Failure]
}

const page = 1 << 16
const stackReserve = 1 << 18
/** Memory holds the constants, the stack, the context, a job's operands, and then its data. */
export const contextFor = (constants: number): number => 16 * constants + (1 << 20)
export const operandsOffset = 16

export function instantiate(compiled: WebAssembly.Module, context: number, extras: Imports): Machine {
  const memory = new WebAssembly.Memory({ initial: Math.ceil(context / page) + 1 })
  const stackPointer = new WebAssembly.Global({ value: 'i32', mutable: true }, context)
  const env: WebAssembly.ModuleImports = {
    ...extras,
    __linear_memory: memory,
    __stack_pointer: stackPointer,
    kal_fail(_: number, ...failure: Failure) {
      throw failure
    },
  }
  for (const { name } of WebAssembly.Module.imports(compiled)) env[name] ??= Math[name as 'sin']
  const exports = new WebAssembly.Instance(compiled, { env }).exports as Machine['exports']
  new Uint32Array(memory.buffer)[context / 4] = context - contextFor(0) + stackReserve

  function attempt(work: () => unknown): Failure | undefined {
    try {
      work()
    } catch (thrown) {
      stackPointer.value = context
      if (Array.isArray(thrown)) return thrown as Failure
      // Engines throw these when their own stack is full.
      if (/RangeError|InternalError/.test((thrown as Error).name)) return [Code.overflow]
      throw thrown
    }
  }

  return {
    exports,
    prepare(end, writes) {
      const lacking = end - memory.buffer.byteLength
      if (lacking > 0) memory.grow(Math.ceil(lacking / page))
      for (const [address, bytes] of writes) new Uint8Array(memory.buffer).set(bytes, address)
      return memory.buffer
    },
    compute(index, results) {
      const [entry, kernel] = [exports[`e${index}`], exports[`k${index}`]]
      const operands = context + operandsOffset
      let done = 0
      // If the kernel fails, going one by one finds the first element that does.
      if (kernel) attempt(() => (done = kernel(context, operands, results.byteOffset, results.length)))
      const failure = attempt(() => {
        for (; done < results.length; done++) results[done] = entry(context, operands, done)
      })
      return [done, failure]
    },
  }
}
