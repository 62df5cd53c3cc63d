// An async call works on copies, so that its arrays can be transferred or resized meanwhile.
import { bytesOf, isNumbers, isShared, kindCode, layOut, viewLike, writeChanges } from './arrays.ts'
import type { Numbers } from './arrays.ts'
import * as Code from './codes.ts'
import { wrongType } from './errors.ts'
import { findOverlap, stage } from './jobs.ts'
import type { Options } from './jobs.ts'
import * as Trait from './traits.ts'
import type { Engine, Failure, Job } from './spec.ts'

const progressMilliseconds = 50

/** The job on copies, and a function that writes its results back and says whether they all fitted. */
function isolate(job: Job, { allocate }: Engine, ownsOut: boolean): [Job, (succeeded: boolean) => boolean] {
  const { routine, count } = job
  const copyAll = (arrays: Numbers[]): Numbers[] => {
    const { offsets, end } = layOut(arrays, 0)
    const memory = allocate(end)
    return arrays.map((array, index) => {
      new Uint8Array(memory).set(bytesOf(array), offsets[index])
      return viewLike(array, memory, offsets[index])
    })
  }
  const inputs = job.inputs.slice(0, routine.kinds.length)
  const places = [...inputs.keys()].filter((at) => routine.kinds[at] !== 'number' && !isShared(inputs[at] as Numbers))
  const arrays = places.map((at) => inputs[at] as Numbers)
  const copies = copyAll(arrays)
  const originals = routine.traits & Trait.writes ? copyAll(arrays) : []
  let out = ownsOut || (isShared(job.out) && kindCode(job.out) >= 0) ? job.out : undefined
  inputs.forEach((input, at) => {
    if (places.includes(at)) inputs[at] = copies[places.indexOf(at)]
    if (routine.kinds[at] !== 'number' || typeof input === 'number' || !('length' in input)) return
    if (kindCode(input) < 0) inputs[at] = stage(job, at, 0, new Float64Array(count))
    else if (isNumbers(input) && !isShared(input)) inputs[at] = copyAll([input])[0]
    // A copy can take the results in its own place.
    if (inputs[at] !== input && kindCode(inputs[at]) === Math.max(kindCode(job.out), 0)) out ??= inputs[at] as Numbers
  })
  const results = (out ??=
    kindCode(job.out) < 0 ? new Float64Array(count) : viewLike(job.out, allocate(job.out.byteLength), 0))
  const finish = (succeeded: boolean): boolean => {
    const intact = originals.filter((before, index) => arrays[index].length >= before.length)
    originals.forEach((before, index) => writeChanges(arrays[index], before, copies[index]))
    if (job.out.length < count) return false
    if (succeeded && results !== job.out && count > 0) job.out.set(results)
    return intact.length === originals.length
  }
  return [{ ...job, inputs, out: results }, finish]
}

export async function runAsync(
  caller: string,
  engine: Engine,
  job: Job,
  { out, signal, onProgress }: Options,
  errorFor: (failure: Failure) => Error,
): Promise<Numbers> {
  if (signal !== undefined && !signal?.throwIfAborted) throw wrongType(caller, '`signal`', 'an AbortSignal', signal)
  if (onProgress !== undefined && typeof onProgress !== 'function')
    throw wrongType(caller, '`onProgress`', 'a function', onProgress)
  const overlapping = findOverlap(job)
  if (overlapping) throw errorFor(overlapping)
  const [isolated, finish] = isolate(job, engine, out === undefined)
  signal?.throwIfAborted()
  let thrown: [unknown] | undefined
  const failure = await new Promise<Failure | undefined>((resolve) => {
    const task = engine.start(isolated, (outcome) => {
      clearInterval(timer)
      signal?.removeEventListener('abort', abort)
      resolve(outcome)
    })
    const stop = (reason: unknown): void => {
      thrown ??= [reason]
      clearInterval(timer)
      task.cancel()
    }
    const abort = (): void => stop(signal?.reason)
    const report = (): void => {
      try {
        const done = task.progress()
        if (done < job.count) onProgress?.(done, job.count)
      } catch (error) {
        stop(error)
      }
    }
    const timer = onProgress && setInterval(report, progressMilliseconds)
    signal?.addEventListener('abort', abort)
  })
  if (thrown) throw thrown[0]
  const fitted = finish(!failure)
  if (failure || !fitted) throw errorFor(failure ?? [Code.shortArray])
  onProgress?.(job.count, job.count)
  return job.out
}
