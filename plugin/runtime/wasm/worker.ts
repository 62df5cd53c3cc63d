// The script of a Web Worker or a Node worker. The runtime carries it as text.
import type { Numbers } from '../arrays.ts'
import { Trait } from '../spec.ts'
import type { Failure, Input, Job, ModuleSpec } from '../spec.ts'
import { instantiate } from './instance.ts'
import type { Instance, MathFunctions } from './instance.ts'

/** Array parameters come only with a job's first part, and written ones go back with its last. */
export interface Request {
  setUp?: [WebAssembly.Module, ModuleSpec, constants: Job[]]
  part: Job
  isLast: boolean
}

export interface Response {
  failure?: Failure
  out: Numbers
  inputs?: Input[]
}

export function serve(math: MathFunctions): void {
  const port = (globalThis.process?.getBuiltinModule?.('node:worker_threads').parentPort ??
    globalThis) as unknown as MessagePort
  let instance: Instance
  let inputs: Input[] = []
  port.addEventListener('message', ({ data: { setUp, part, isLast } }: MessageEvent<Request>) => {
    if (setUp) {
      instance = instantiate(setUp[0], setUp[1], math)
      setUp[2].forEach(instance.run)
    }
    inputs = part.inputs.map((input, at) => input ?? inputs[at])
    const failure = instance.run({ ...part, inputs })
    const returnsArrays = (isLast || failure) && part.routine.traits & Trait.writes
    port.postMessage({ failure, out: part.out, inputs: returnsArrays ? inputs : undefined } satisfies Response)
  })
}
