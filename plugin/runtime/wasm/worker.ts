// The script of a Web Worker or a Node worker. The runtime carries it as text.
import type { Failure } from '../spec.ts'
import { instantiate } from './machine.ts'
import type { Imports, Machine, Write } from './machine.ts'

/** With the first request: the module, its context's address, and the entries of its constants. */
export type SetUp = [WebAssembly.Module, number, number[]]

/** `keepFrom` is where the memory to send back starts. */
export type Request = [
  setUp: SetUp | undefined,
  index: number,
  writes: Write[],
  resultsAt: number,
  count: number,
  keepFrom: number,
  end: number,
  isLast: boolean,
]
export type Response = [results: Float64Array, failure?: Failure, memory?: ArrayBuffer]

export function serve(extras: Imports): void {
  const port = (globalThis.process?.getBuiltinModule?.('node:worker_threads').parentPort ??
    globalThis) as unknown as MessagePort
  let machine: Machine
  port.addEventListener(
    'message',
    ({ data: [setUp, index, writes, resultsAt, count, keepFrom, end, isLast] }: MessageEvent<Request>) => {
      if (setUp) machine = instantiate(setUp[0], setUp[1], extras)
      const memory = machine.prepare(end, writes)
      for (const constant of setUp?.[2] ?? []) machine.compute(constant, new Float64Array(1))
      const results = new Float64Array(memory, resultsAt, count)
      const [, failure] = machine.compute(index, results)
      port.postMessage([
        results.slice(),
        failure,
        isLast || failure ? memory.slice(keepFrom, end) : undefined,
      ] satisfies Response)
    },
  )
}
