// Checks the arguments of a batch method, and makes a job of them.
import { fits, isNumbers, overlap, tagOf } from './arrays.ts'
import type { Numbers } from './arrays.ts'
import * as Code from './codes.ts'
import { wrongArgument, wrongType } from './errors.ts'
import * as Trait from './traits.ts'
import type { Engine, Failure, Input, Job, Routine } from './spec.ts'

export interface Options {
  out?: unknown
  threads?: unknown
  signal?: AbortSignal
  onProgress?: (done: number, total: number) => void
}

const none: Options = {}

export function optionsOf(caller: string, routine: Routine, args: unknown[]): Options {
  const options = args[routine.kinds.length]
  if (options === undefined) return none
  if (typeof options === 'object' && options && !('length' in options)) return options
  throw wrongType(caller, `the argument after its ${routine.kinds.length} inputs`, 'an object of options', options)
}

/** A sum is the total, in order, of at most this many runs of elements, so any thread count gives the same bits. */
const mostRuns = 256
const fewElements = 64
const totals = new Float64Array(mostRuns)

export function total({ out, run, count }: Job): number {
  let sum = 0
  for (let at = 0, runs = Math.ceil(count / (run || 1)); at < runs; at++) sum += out[at]
  return sum
}

/** `args` becomes the job's inputs. */
export function makeJob(
  caller: string,
  routine: Routine,
  args: unknown[],
  options: Options,
  { threads: cores, allocate }: Engine,
  sums: boolean,
): Job {
  const { out: given, threads = cores } = options
  if (typeof threads !== 'number') throw wrongType(caller, '`threads`', 'a number', threads)
  if (!(threads >= 1) || Math.floor(threads) !== threads)
    throw new RangeError(`${caller}: \`threads\` must be a whole number from 1 up`)
  const { kinds, names } = routine
  let count = -1
  let counted = 0
  let callsOut = false
  for (let at = 0; at < kinds.length; at++) {
    const input = args[at]
    if (kinds[at] !== 'number') {
      if (fits(input, kinds[at])) continue
      throw wrongArgument(caller, routine, at, input)
    }
    if (typeof input === 'number') continue
    let length: number
    if (isNumbers(input)) {
      length = input.length
    } else {
      length = lengthOf(caller, names[at], input)
      if (Array.isArray(input)) callsOut = true
      else args[at] = { from: 0 }
    }
    if (count >= 0 && length !== count) {
      throw new RangeError(`${caller}: \`${names[counted]}\` has length ${count}, but \`${names[at]}\` has ${length}`)
    }
    count = length
    counted = at
  }
  if (count < 0) throw new TypeError(`${caller}: at least one input must be an array or { length }`)
  const inputs = args as Input[]
  let out: Numbers
  let run = 0
  if (sums) {
    // Reading a plain array can run code that starts another sum.
    out = callsOut ? new Float64Array(mostRuns) : totals
    if (count > fewElements) run = 16 * Math.ceil(count / (16 * mostRuns))
  } else {
    out = given === undefined ? new Float64Array(allocate(8 * count)) : checkOut(caller, given, count)
  }
  return { routine, inputs, count, out, run, threads: routine.traits & Trait.effects ? 1 : Math.min(threads, cores) }
}

function lengthOf(caller: string, name: string, input: unknown): number {
  const length = typeof input === 'object' && input && (input as { length: unknown }).length
  // An array-like with elements of its own would be taken for 0, 1, 2 and so on.
  if (typeof length !== 'number' || tagOf(input) || !(Array.isArray(input) || !(0 in (input as object)))) {
    throw wrongType(caller, `\`${name}\``, 'a number, an array of numbers or { length }', input)
  }
  if (Number.isSafeInteger(length) && length >= 0) return length
  throw new RangeError(`${caller}: the length of \`${name}\` must be a whole number from 0 up, but is ${length}`)
}

function checkOut(caller: string, out: unknown, count: number): Numbers {
  if (!isNumbers(out)) throw wrongType(caller, '`out`', 'a typed array of numbers', out)
  if (out.length === count) return out
  throw new RangeError(`${caller}: \`out\` has length ${out.length}, but the inputs have ${count}`)
}

/** For work on copies. Reading `buffer` is slow, so the shim compares addresses for the arrays that it gets. */
export function findOverlap({ routine: { kinds }, inputs, out }: Job): Failure | undefined {
  const at = kinds.findIndex((kind, index) => {
    const input = inputs[index]
    if (!isNumbers(input) || !overlap(input, out)) return false
    return kind !== 'number' || input.byteOffset !== out.byteOffset || tagOf(input) !== tagOf(out)
  })
  return at < 0 ? undefined : [Code.overlap, at]
}

/** Copies elements of an input, from `first` on, to fill `to`. */
export function stage({ routine, inputs }: Job, at: number, first: number, to: Float64Array): Float64Array {
  const input = inputs[at] as Exclude<Input, number>
  const count = to.length
  if (isNumbers(input)) {
    to.set(input.subarray(first, first + count))
  } else if (Array.isArray(input)) {
    for (let index = 0; index < count; index++) {
      const value: unknown = input[first + index]
      if (typeof value !== 'number')
        throw wrongType(routine.name, `\`${routine.names[at]}[${first + index}]\``, 'a number', value)
      to[index] = value
    }
  } else {
    const from = (input as { from: number }).from + first
    for (let index = 0; index < count; index++) to[index] = from + index
  }
  return to
}
