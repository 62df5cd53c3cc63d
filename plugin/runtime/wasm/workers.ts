// Async calls in workers. Parts of a job are copied to them, so no cross-origin isolation is needed.
import { bytesOf } from '../arrays.ts'
import * as Code from '../codes.ts'
import { stage } from '../jobs.ts'
import * as Trait from '../traits.ts'
import type { Engine, Failure, Job } from '../spec.ts'
import { layoutFor } from './batch.ts'
import type { Layout } from './batch.ts'
import type { Write } from './machine.ts'
import type { Request, Response, SetUp } from './worker.ts'

const idleMilliseconds = 5000
const partsPerThread = 8
const longestPart = 1 << 17

interface Running {
  job: Job
  layout: Layout
  part: number
  next: number
  done: number
  failedAt: number
  failure?: Failure
  finish(failure?: Failure): void
}

interface Hand {
  worker: Pick<Worker, 'terminate'> & { postMessage(request: Request): void; ref?(): void; unref?(): void }
  /** The job whose arrays its memory holds. */
  running?: Running
  /** The first element of the part that it is busy with. */
  first?: number
  timer?: ReturnType<typeof setTimeout>
}

export function makeWorkers(script: string, setUp: SetUp, threads: number): Engine['start'] {
  const hands = new Set<Hand>()
  const jobs = new Set<Running>()
  const busyWith = (running: Running): Hand[] =>
    [...hands].filter((hand) => hand.running === running && hand.first !== undefined)
  let url: string | undefined

  function hire(): Hand {
    const NodeWorker = globalThis.process?.getBuiltinModule?.('node:worker_threads').Worker
    const answer = (response: Response): void => receive(hand, response)
    const crash = ({ message }: { message: string }): void => {
      if (hand.running) fail(hand.running, -1, [Code.noResources, 0, 0, message])
      dispatch()
    }
    const worker = NodeWorker
      ? new NodeWorker(script, { eval: true, execArgv: [] }).on('message', answer).on('error', crash)
      : Object.assign(new Worker((url ??= URL.createObjectURL(new Blob([script], { type: 'text/javascript' })))), {
          onmessage: ({ data }: MessageEvent<Response>) => answer(data),
          onerror: crash,
        })
    const hand: Hand = { worker }
    hands.add(hand)
    return hand
  }

  function dismiss(hand: Hand): void {
    hand.running = undefined
    hands.delete(hand)
    hand.worker.terminate()
  }

  /** Parts before a failure still run, since the error is the first element's. */
  function fail(running: Running, first: number, failure: Failure): void {
    if (first < running.failedAt) Object.assign(running, { failedAt: first, failure, next: running.job.count })
    for (const hand of busyWith(running)) if ((hand.first ?? 0) > first) dismiss(hand)
  }

  function receive(hand: Hand, [results, failure, memory]: Response): void {
    const { running, first = 0 } = hand
    if (!running) return
    hand.first = undefined
    running.job.out.set(results, first)
    running.done += results.length
    if (memory) running.layout.writeBack(memory, running.layout.start)
    hand.worker.unref?.()
    hand.timer = setTimeout(dismiss, idleMilliseconds, hand)
    hand.timer.unref?.()
    if (failure) fail(running, first, failure)
    dispatch()
  }

  function assign(hand: Hand, running: Running): void {
    const { job, layout, next: first } = running
    const { index, kinds, traits } = job.routine
    const count = Math.min(running.part, job.count - first)
    const writes = layout.columns.map((at): Write => [
      layout.columnAt(at),
      bytesOf(stage(job, at, first, new Float64Array(count))),
    ])
    if (hand.running !== running) writes.push(...layout.writes)
    const firstTime = hand.running ? undefined : setUp
    const keepFrom = traits & Trait.writes ? layout.start : layout.end
    running.next += count
    clearTimeout(hand.timer)
    Object.assign(hand, { running, first })
    hand.worker.ref?.()
    hand.worker.postMessage([
      firstTime,
      index,
      writes,
      layout.columnAt(kinds.length),
      count,
      keepFrom,
      layout.end,
      running.next === job.count,
    ])
  }

  function dispatch(): void {
    // A job on one thread keeps its worker, which holds what it has written so far.
    const isKept = ({ running }: Hand): boolean => running?.job.threads === 1 && jobs.has(running)
    for (const running of [...jobs].toSorted((a, b) => busyWith(a).length - busyWith(b).length)) {
      try {
        while (running.next < running.job.count && busyWith(running).length < running.job.threads) {
          const idle = [...hands].filter(({ first }) => first === undefined)
          const hand = idle.find((each) => each.running === running) ?? idle.find((each) => !isKept(each))
          if (!hand && hands.size >= threads) break
          assign(hand ?? hire(), running)
        }
      } catch (error) {
        fail(running, -1, [Code.noResources, 0, 0, (error as Error).message])
      }
      if (running.next < running.job.count || busyWith(running).length > 0) continue
      jobs.delete(running)
      running.finish(running.failure)
      return dispatch()
    }
  }

  return (job, finish) => {
    const share = Math.min(Math.ceil(job.count / (job.threads * partsPerThread)), longestPart)
    const part = share < 16 ? share : Math.ceil(share / 16) * 16
    const running: Running = {
      job,
      layout: layoutFor(job, setUp[1], part),
      part,
      next: 0,
      done: 0,
      failedAt: Infinity,
      finish,
    }
    jobs.add(running)
    queueMicrotask(dispatch)
    return {
      cancel: () => (fail(running, -1, [Code.interrupted]), dispatch()),
      progress: () => running.done,
    }
  }
}
