import type { Block, Routine, Step, Value } from '../analysis/ssa.ts'

/** Whether a call's result can differ between lanes, given which of its arguments do. */
export type CallTest = (callee: Routine, varyingArgs: boolean[]) => boolean

/**
 * The values that can differ between the lanes that are running. The rest stay scalar, such as
 * the counter of a loop that lanes leave at different times: each lane takes its results as it leaves.
 */
export function findVarying(body: Block, sources: Value[], callVaries: CallTest): Set<Value> {
  const varying = new Set(sources)
  const varies = (value: Value): boolean => varying.has(value)

  function resultVaries(step: Step, index: number): boolean {
    if (step.kind === 'call') return callVaries(step.callee, step.args.map(varies))
    if (step.kind === 'partials') return true
    if (step.kind === 'if') {
      const sides = step.blocks.map(({ yields }) => yields[index])
      return sides.some(varies) || (varies(step.args[0]) && !sides.some(({ ignored }) => ignored))
    }
    if (step.kind === 'loop') {
      const { yields } = step.blocks[0]
      return varies(yields[0]) || varies(yields[index + 1])
    }
    return step.args.some(varies)
  }

  function visit({ steps }: Block): void {
    for (const step of steps) {
      if (step.kind === 'loop') {
        const [head, next] = step.blocks
        step.args.forEach((first, index) => {
          if (varies(first) || varies(next.yields[index])) varying.add(head.params[index + 1])
        })
      }
      step.blocks.forEach(visit)
      step.results.forEach((result, index) => {
        if (resultVaries(step, index)) varying.add(result)
      })
    }
  }

  let before
  do {
    before = varying.size
    visit(body)
  } while (varying.size > before)
  return varying
}
