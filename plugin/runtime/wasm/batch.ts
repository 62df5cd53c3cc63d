// Copies a job into a machine's memory and its results out, a block at a time.
import { bytesOf, isShared, layOut, viewLike, writeChanges } from '../arrays.ts'
import type { Numbers } from '../arrays.ts'
import { stage } from '../jobs.ts'
import * as Trait from '../traits.ts'
import type { Failure, Job } from '../spec.ts'
import { operandsOffset } from './machine.ts'
import type { Machine, Write } from './machine.ts'

const group = 16
const blockLength = 1024

export interface Layout {
  /** The operands, the inputs that are one number, and the array parameters. */
  writes: Write[]
  /** The inputs that have a column. */
  columns: number[]
  /** Where an input's column is; the results' comes after the last. */
  columnAt(at: number): number
  /** The array parameters lie from `start` up to `end`. */
  start: number
  end: number
  /** Copies back the array parameters, if they may have been written, from memory that starts at an address. */
  writeBack(memory: ArrayBuffer, firstAddress: number): void
}

export function layoutFor({ routine: { kinds, traits }, inputs }: Job, context: number, block: number): Layout {
  const operands = context + operandsOffset
  const columnAt = (at: number): number => operands + 16 * kinds.length + 8 * Math.max(block, group) * at
  const places = [...kinds.keys()].filter((at) => kinds[at] !== 'number')
  const arrays = places.map((at) => inputs[at] as Numbers)
  // Other threads may write to shared memory meanwhile, and their writes must be kept.
  const sources = arrays.map((array) =>
    traits & Trait.writes && isShared(array) ? viewLike(array, bytesOf(array).slice().buffer, 0) : array,
  )
  const start = columnAt(kinds.length + 1)
  const { offsets, end } = layOut(arrays, start)
  const words = new Uint32Array(2 * kinds.length)
  const writes: Write[] = [[operands, bytesOf(words)]]
  const columns: number[] = []
  kinds.forEach((_, at) => {
    const [input, place] = [inputs[at], places.indexOf(at)]
    const isNumber = typeof input === 'number'
    words.set(place >= 0 ? [offsets[place], arrays[place].length] : [columnAt(at), isNumber ? 0 : -1], 2 * at)
    if (place >= 0) writes.push([offsets[place], bytesOf(sources[place])])
    else if (isNumber) writes.push([columnAt(at), bytesOf(new Float64Array(group).fill(input))])
    else columns.push(at)
  })
  const writeBack = (memory: ArrayBuffer, firstAddress: number): void =>
    arrays.forEach((array, place) => {
      if (!(traits & Trait.writes && array.length)) return
      const after = viewLike(array, memory, offsets[place] - firstAddress)
      if (sources[place] === array) array.set(after)
      else writeChanges(array, sources[place], after)
    })
  return { writes, columns, columnAt, start, end, writeBack }
}

export function runOn(machine: Machine, context: number, job: Job): Failure | undefined {
  const { routine, inputs, count, out } = job
  const block = Math.min(blockLength, count)
  const { writes, columns, columnAt, end, writeBack } = layoutFor(job, context, block)
  // Reading a plain array can run code that uses this machine, so that is done before its memory is set up.
  for (const at of columns) if (Array.isArray(inputs[at])) inputs[at] = stage(job, at, 0, new Float64Array(count))
  const memory = machine.prepare(end, writes)
  const totals = job.run && makeTotals(job)
  let failure: Failure | undefined
  for (let first = 0, done; first < count && !failure; first += block) {
    const column = (at: number): Float64Array => new Float64Array(memory, columnAt(at), Math.min(block, count - first))
    for (const at of columns) stage(job, at, first, column(at))
    const results = column(routine.kinds.length)
    ;[done, failure] = machine.compute(routine.index, results)
    if (totals) totals(results, first)
    else out.set(results.subarray(0, done), first)
  }
  writeBack(memory, 0)
  return failure
}

/** Adds up runs of elements in the order of the language's `sum`, as `native/batch.cc` does. */
function makeTotals({ run, count, out }: Job): (values: Float64Array, first: number) => void {
  const partials = new Float64Array(group)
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
