// Small functions are inlined here rather than by LLVM, so that masks, uniform values and
// bounds checks are worked out across calls and user operators.
import { Builder, Copier } from '../analysis/builder.ts'
import type { Rewrite } from '../analysis/builder.ts'
import type { Program } from '../analysis/check.ts'
import { calleesOf, literal, stepsIn } from '../analysis/ssa.ts'
import type { Block, Routine } from '../analysis/ssa.ts'

const budget = { callee: 48, caller: 2000, recursive: 160, selfLevels: 3 }

const sizeOf = (body: Block): number => stepsIn(body).length

export function inlineCalls({ routines, constants }: Program): void {
  const sizes = new Map<Routine, number>()
  const initialised = new Map(constants.map((constant) => [constant.initialiser, constant]))
  // Constants first, so that the functions see those that fold to a number.
  for (const routine of [...initialised.keys(), ...routines]) {
    let size = sizeOf(routine.body)
    routine.body = rewritten(routine, (step, args, { builder }) => {
      if (step.kind === 'constant' && step.constant.literal !== undefined) return [literal(step.constant.literal)]
      if (step.kind !== 'call' || step.callee.facts.checksStack) return undefined
      const added = sizes.get(step.callee) ?? Infinity
      if (added > budget.callee || (size > budget.caller && added > 4)) return undefined
      size += added
      return new Copier(builder).inline(step.callee.body, args)
    })
    if (routine.facts.recursive) inlineIntoItself(routine)
    sizes.set(routine, sizeOf(routine.body))
    const constant = initialised.get(routine)
    if (constant && routine.body.steps.length === 0) constant.literal = routine.body.yields[0].literal
  }
}

function rewritten(routine: Routine, rewrite: Rewrite): Block {
  return new Copier(new Builder(routine.span), rewrite).block(routine.body)
}

function inlineIntoItself(routine: Routine): void {
  const original = routine.body
  const size = sizeOf(original)
  for (let level = 0; level < budget.selfLevels; level++) {
    const calls = calleesOf(routine).filter((callee) => callee === routine).length
    if (calls === 0 || sizeOf(routine.body) + calls * size > budget.recursive) return
    routine.body = rewritten(routine, (step, args, { builder }) =>
      step.kind === 'call' && step.callee === routine ? new Copier(builder).inline(original, args) : undefined,
    )
  }
}
