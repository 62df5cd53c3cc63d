// One instance of a module's WebAssembly, and the copying to and from its memory.
import { bytesOf, layOut } from '../arrays.ts'
import type { Numbers } from '../arrays.ts'
import { Code } from '../errors.ts'
import { stage } from '../jobs.ts'
import { Trait } from '../spec.ts'
import type { Failure, Job, ModuleSpec } from '../spec.ts'
import { makePrinter } from './print.ts'

export type MathFunctions = Record<string, (...args: number[]) => number>
type Exported = (...args: number[]) => number

export interface Instance {
  exports: Record<string, Exported>
  run(job: Job): Failure | undefined
}

/** C's functions, where `Math` has no such function or gives it another meaning. */
const likeC: MathFunctions = {
  fmod: (x, y) => x % y,
  exp2: (x) => 2 ** x,
  pow: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
}

const group = 16
const blockLength = 1024
const [page, stackBytes, stackReserve] = [1 << 16, 1 << 20, 1 << 18]

export function instantiate(compiled: WebAssembly.Module, { constants }: ModuleSpec, math: MathFunctions): Instance {
  // Memory holds the constants, the stack, the context, and then each job's operands and copies.
  const stackLimit = 16 * constants[1] + stackReserve
  const context = stackLimit + stackBytes
  const memory = new WebAssembly.Memory({ initial: Math.ceil(context / page) + 1 })
  const stackPointer = new WebAssembly.Global({ value: 'i32', mutable: true }, context)
  const printer = makePrinter()
  const supplied: WebAssembly.ModuleImports = {
    ...likeC,
    ...math,
    __linear_memory: memory,
    __stack_pointer: stackPointer,
    __indirect_function_table: new WebAssembly.Table({ initial: 0, element: 'anyfunc' }),
    kal_put_byte: printer.byte,
    kal_put_number: printer.number,
    kal_fail(_: number, ...failure: Failure) {
      throw failure
    },
  }
  for (const { name } of WebAssembly.Module.imports(compiled)) supplied[name] ??= Math[name as 'sin']
  const exports = new WebAssembly.Instance(compiled, { env: supplied }).exports as Instance['exports']
  new Uint32Array(memory.buffer)[context / 4] = stackLimit

  function failureOf(thrown: unknown): Failure {
    stackPointer.value = context
    if (Array.isArray(thrown)) return thrown as Failure
    // What engines throw when their own stack is full.
    if (/RangeError|InternalError/.test((thrown as Error).name)) return [Code.overflow]
    throw thrown
  }

  function run(job: Job): Failure | undefined {
    const { routine, inputs, count, out } = job
    const { kinds, index } = routine
    const operands = context + 16
    const block = Math.min(blockLength, Math.ceil(count / group) * group) || group
    const columnAt = (at: number): number => operands + 16 * kinds.length + 8 * block * at
    const places = [...kinds.keys()].filter((at) => kinds[at] !== 'number')
    const arrays = places.map((at) => inputs[at] as Numbers)
    const { offsets, end } = layOut(arrays, columnAt(kinds.length + 1))
    if (end > memory.buffer.byteLength) memory.grow(Math.ceil((end - memory.buffer.byteLength) / page))
    const { buffer } = memory
    const words = new Uint32Array(buffer, operands, 2 * kinds.length)
    const column = (at: number, length: number): Float64Array => new Float64Array(buffer, columnAt(at), length)
    const copyOf = (place: number): Uint8Array => new Uint8Array(buffer, offsets[place], arrays[place].byteLength)
    kinds.forEach((_, at) => {
      const [input, place] = [inputs[at], places.indexOf(at)]
      if (typeof input === 'number') column(at, group).fill(input)
      if (place >= 0) copyOf(place).set(bytesOf(arrays[place]))
      words[2 * at] = place >= 0 ? offsets[place] : columnAt(at)
      words[2 * at + 1] = place >= 0 ? arrays[place].length : typeof input === 'number' ? 0 : -1
    })
    const [entry, kernel] = [exports[`e${index}`], exports[`k${index}`]]
    const totals = makeTotals(job)
    let failure: Failure | undefined
    for (let first = 0; first < count && !failure; first += block) {
      const results = column(kinds.length, Math.min(block, count - first))
      kinds.forEach((kind, at) => {
        if (kind === 'number' && typeof inputs[at] !== 'number') stage(job, at, first, column(at, results.length))
      })
      let done = 0
      try {
        if (kernel) done = kernel(context, operands, results.byteOffset, results.length)
      } catch (thrown) {
        // Going one by one finds the first element that fails.
        failureOf(thrown)
      }
      try {
        for (; done < results.length; done++) results[done] = entry(context, operands, done)
      } catch (thrown) {
        failure = failureOf(thrown)
      }
      if (job.run) totals(results, first)
      else out.set(results.subarray(0, done), first)
    }
    if (routine.traits & Trait.writes) arrays.forEach((array, place) => bytesOf(array).set(copyOf(place)))
    return failure
  }

  return { exports, run }
}

/** Adds up runs of elements in the order of the language's `sum`, as `native/batch.cc` does. */
function makeTotals({ run, count, out }: Job): (values: Float64Array, first: number) => void {
  const partials = new Float64Array(run && group)
  return (values, first) => {
    for (let at = 0; at < values.length;) {
      const index = Math.floor((first + at) / run)
      const end = Math.min((index + 1) * run, count) - first
      for (; at + group <= Math.min(end, values.length); at += group) {
        for (let lane = 0; lane < group; lane++) partials[lane] += values[at + lane]
      }
      if (end > values.length) return
      let rest = 0
      while (at < end) rest += values[at++]
      for (let half = group / 2; half >= 1; half /= 2) {
        for (let lane = 0; lane < half; lane++) partials[lane] += partials[lane + half]
      }
      out[index] = partials[0] + rest
      partials.fill(0)
    }
  }
}
