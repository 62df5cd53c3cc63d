// Small functions are inlined here rather than by LLVM, so that masks, uniform values and
// bounds checks are worked out across calls and user operators.
import { Builder, Copier } from '../analysis/builder.ts'
import type { Rewrite } from '../analysis/builder.ts'
import type { Program } from '../analysis/check.ts'
import { calleesOf, literal, stepsIn, truth } from '../analysis/ssa.ts'
import type { Block, Routine, Value } from '../analysis/ssa.ts'

const budget = { callee: 48, caller: 2000, recursive: 400, selfLevels: 4 }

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
  const replaceCalls = (replace: (builder: Builder, args: Value[]) => Value[]): Block =>
    rewritten(routine, (step, args, { builder }) =>
      step.kind === 'call' && step.callee === routine ? replace(builder, args) : undefined,
    )
  for (let level = 0; level < budget.selfLevels; level++) {
    const calls = calleesOf(routine).filter((callee) => callee === routine).length
    if (calls === 0 || sizeOf(routine.body) + calls * size > budget.recursive) break
    routine.body = replaceCalls((builder, args) => new Copier(builder).inline(original, args))
  }
  if (size <= budget.recursive)
    routine.body = replaceCalls((builder, args) => [callUnlessBaseCase(builder, routine, original, args)])
}

/** Most calls of a recursive function end at its first test, so that test is made before the call. */
function callUnlessBaseCase(builder: Builder, callee: Routine, body: Block, args: Value[]): Value {
  const call = (): Value => builder.value({ kind: 'call', callee }, args)
  // With tail calls, the body is one loop, whose head says whether to go on.
  const [first] = body.steps
  const isLoop = first?.kind === 'loop' && first.restarts === callee
  const block = isLoop ? first.blocks[0] : body
  const inputs = isLoop ? [{ ...literal(0), type: 'pass' as const }, ...args] : args
  const at = block.steps.findIndex(({ kind }) => kind !== 'op')
  const condition = block.steps[at]?.kind === 'if' && block.steps[at].args[0]
  if (!condition) return call()
  for (const outcome of [true, false]) {
    const assume: Rewrite = ({ results }) => (results[0] === condition ? [truth(outcome)] : undefined)
    const base = builder.block([], () => new Copier(builder, assume).inline(block, inputs))
    const [result, again] = base.yields.toReversed().slice(0, isLoop ? 2 : 1)
    if (base.steps.some(({ kind }) => kind !== 'op') || (isLoop && again.literal !== 0)) continue
    const [test] = new Copier(builder).inline(
      { params: block.params, steps: block.steps.slice(0, at), yields: [condition] },
      inputs,
    )
    const sides = [{ ...base, yields: [result] }, builder.block([], () => [call()])]
    return builder.branch(test, sides[Number(!outcome)], sides[Number(outcome)])[0]
  }
  return call()
}
