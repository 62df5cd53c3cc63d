import { stepsIn } from '../analysis/ssa.ts'
import type { Block, Step, Value } from '../analysis/ssa.ts'
import type { Machine } from './job.ts'

/** How many doubles one vector register holds. */
export const registerLanes = ({ level }: Machine): number => (level === 'avx2' ? 4 : 2)

/** The widths that a unit's code can have. */
const widthsOn = (machine: Machine): number[] => [1, 2, 4].map((registers) => registers * registerLanes(machine))

const longBody = 400

/** Rough cycles until a step's result is ready, and cycles that it keeps the vector units busy. */
const timings: Partial<Record<string, [latency: number, busy: number]>> = {
  div: [13, 4.5],
  sqrt: [20, 8],
  load: [20, 4],
  call: [20, 1],
  external: [20, 1],
}
const usualTiming = [3, 1 / 3]

/** Whether a loop mostly waits for the pass before it, which more lanes at once would hide. */
function waitsOnItself({ blocks }: Step): boolean {
  const ready = new Map(blocks[0].params.slice(1).map((carried) => [carried, 0]))
  let busy = 1
  const visit = ({ steps }: Block): void => {
    for (const step of steps) {
      step.blocks.forEach(visit)
      const [latency, cost] =
        step.kind === 'if' ? [1, 0] : (timings[step.kind === 'op' ? step.op : step.kind] ?? usualTiming)
      const inputs = (index: number): Value[] => {
        const sides = step.blocks.flatMap(({ yields }) => yields[index] ?? [])
        return sides.some(({ ignored }) => ignored) ? sides : [...step.args, ...sides]
      }
      step.results.forEach((result, index) => {
        ready.set(result, latency + Math.max(-Infinity, ...inputs(index).map((input) => ready.get(input) ?? -Infinity)))
      })
      busy += cost
    }
  }
  blocks.forEach(visit)
  return blocks[1].yields.some((next) => (ready.get(next) ?? 0) > 2 * busy)
}

/** How many lanes run together. More hide more waiting, but run out of registers, and wait for the slowest lane. */
export function widthFor(body: Block, machine: Machine): number {
  const [one, two, four] = widthsOn(machine)
  const steps = stepsIn(body)
  // Few x86 CPUs lack AVX2, so their code is kept small.
  const isFallback = machine.level === 'baseline' && machine.triple.startsWith('x86')
  // Engines add work to every pass of a loop, which more lanes share.
  const isWasm = machine.triple.startsWith('wasm')
  if (steps.length > longBody) return one
  const isInnermost = ({ kind, blocks }: Step): boolean =>
    kind === 'loop' && !blocks.some((block) => stepsIn(block).some((step) => step.kind === 'loop'))
  const gains = (step: Step): boolean =>
    step.kind === 'external' || step.kind === 'call' || (isInnermost(step) && (isWasm || waitsOnItself(step)))
  if (isFallback) return steps.some(({ kind }) => kind === 'loop') ? two : one
  return steps.some(gains) ? four : two
}
