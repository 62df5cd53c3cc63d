import { stepsIn } from '../analysis/ssa.ts'
import type { Block } from '../analysis/ssa.ts'
import type { Machine } from './job.ts'

/** How many doubles one vector register holds. */
export const registerLanes = ({ level }: Machine): number => (level === 'avx2' ? 4 : 2)

/** The widths that a unit's code can have. */
export const widthsOn = (machine: Machine): number[] => [1, 2, 4].map((registers) => registers * registerLanes(machine))

const longBody = 400

/**
 * How many lanes run together. A loop waits for its own results, so it gets several registers' worth to overlap.
 * In straight code the processor overlaps one pass with the next by itself.
 */
export function widthFor(body: Block, machine: Machine): number {
  const [one, two, four] = widthsOn(machine)
  const steps = stepsIn(body)
  if (steps.length > longBody) return one
  if (steps.some((step) => step.kind === 'loop' || (step.kind === 'call' && step.callee.facts.loops))) return four
  return steps.some(({ kind }) => kind === 'external' || kind === 'call') ? four : two
}
