// Async calls in workers. Parts of a job are copied to them, so no cross-origin isolation is needed.
import { viewLike } from '../arrays.ts'
import type { Numbers } from '../arrays.ts'
import { Code } from '../errors.ts'
import { slice } from '../jobs.ts'
import type { Engine, Failure, Input, Job } from '../spec.ts'
import type { Request, Response } from './worker.ts'

const idleMilliseconds = 5000
const partsPerThread = 8

interface Running {
  job: Job
  next: number
  done: number
  failedAt: number
  failure?: Failure
  finish(failure?: Failure): void
}

interface Hand {
  worker: Pick<Worker, 'terminate'> & { postMessage(request: Request): void; ref?(): void; unref?(): void }
  isSetUp?: boolean
  /** The job whose array parameters it holds. */
  last?: Running
  task?: { running: Running; first: number; count: number }
  timer?: ReturnType<typeof setTimeout>
}

export function makeWorkers(script: string, setUp: Request['setUp'], threads: number): Engine['start'] {
  const hands = new Set<Hand>()
  const jobs = new Set<Running>()
  const handsOn = (running: Running): Hand[] => [...hands].filter(({ task }) => task?.running === running)
  let url: string | undefined

  function hire(): Hand {
    const NodeWorker = globalThis.process?.getBuiltinModule?.('node:worker_threads').Worker
    const answer = (response: Response): void => receive(hand, response)
    const crash = ({ message }: { message: string }): void => {
      if (hand.task) fail(hand.task.running, hand.task.first, [Code.noResources, 0, 0, message])
      dismiss(hand)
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
    hand.task = undefined
    hands.delete(hand)
    hand.worker.terminate()
  }

  /** Parts before a failure still run, since the error is the first element's. */
  function fail(running: Running, first: number, failure: Failure): void {
    if (first < running.failedAt) Object.assign(running, { failedAt: first, failure, next: running.job.count })
    for (const hand of handsOn(running)) if (hand.task && hand.task.first >= first) dismiss(hand)
  }

  function receive(hand: Hand, { failure, out, inputs }: Response): void {
    if (!hand.task) return
    const { running, first, count } = hand.task
    const { job } = running
    hand.task = undefined
    job.out.set(out, first)
    job.routine.kinds.forEach((kind, at) => {
      const array = job.inputs[at] as Numbers
      if (inputs && kind !== 'number' && array.buffer instanceof ArrayBuffer) array.set(inputs[at] as Numbers)
    })
    running.done += count
    hand.worker.unref?.()
    hand.timer = setTimeout(dismiss, idleMilliseconds, hand)
    hand.timer.unref?.()
    if (failure) fail(running, first, failure)
    dispatch()
  }

  function assign(hand: Hand, running: Running): void {
    const { job, next: first } = running
    const share = Math.ceil(job.count / (job.threads * partsPerThread))
    const count = Math.min(share < 16 ? share : Math.ceil(share / 16) * 16, job.count - first)
    // A view would take its whole buffer along.
    const part = slice(job, first, count, (at) => (job.inputs[at] as Numbers).slice(first, first + count))
    part.out = viewLike(job.out, new ArrayBuffer(part.out.byteLength), 0, count)
    job.routine.kinds.forEach((kind, at) => {
      if (kind !== 'number' && hand.last === running) part.inputs[at] = undefined as unknown as Input
    })
    running.next += count
    clearTimeout(hand.timer)
    hand.worker.ref?.()
    hand.worker.postMessage({ setUp: hand.isSetUp ? undefined : setUp, part, isLast: running.next === job.count })
    Object.assign(hand, { isSetUp: true, last: running, task: { running, first, count } })
  }

  function dispatch(): void {
    // A job on one thread keeps its worker, which holds what it has written so far.
    const keeps = (hand: Hand): boolean => hand.last?.job.threads === 1 && jobs.has(hand.last)
    for (const running of [...jobs].toSorted((a, b) => handsOn(a).length - handsOn(b).length)) {
      try {
        while (running.next < running.job.count && handsOn(running).length < running.job.threads) {
          const idle = [...hands].filter(({ task }) => !task)
          const hand = idle.find(({ last }) => last === running) ?? idle.find((other) => !keeps(other))
          if (!hand && hands.size >= threads) break
          assign(hand ?? hire(), running)
        }
      } catch (error) {
        fail(running, 0, [Code.noResources, 0, 0, (error as Error).message])
      }
      if (running.next < running.job.count || handsOn(running).length > 0) continue
      jobs.delete(running)
      running.finish(running.failure)
      return dispatch()
    }
  }

  return (job, finish) => {
    const running: Running = { job, next: 0, done: 0, failedAt: Infinity, finish }
    jobs.add(running)
    queueMicrotask(dispatch)
    return {
      cancel: () => (fail(running, -1, [Code.interrupted]), dispatch()),
      progress: () => running.done,
    }
  }
}
