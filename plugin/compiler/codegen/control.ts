import llvm from 'llvm-bindings'
import { stepsIn } from '../analysis/ssa.ts'
import type { Block, StepOf, Value } from '../analysis/ssa.ts'
import type { Body } from './body.ts'

/** A side this cheap runs for all lanes, since a test for whether any wants it would cost more. */
const cheapSide = 24
const costs: Partial<Record<string, number>> = { div: 6, sqrt: 10, random: 100 }

function mayRunUnasked(block: Block): boolean {
  let cost = 0
  for (const step of stepsIn(block)) {
    if (step.kind !== 'op' && step.kind !== 'if' && step.kind !== 'constant') return false
    cost += (step.kind === 'op' && costs[step.op]) || 1
  }
  return cost <= cheapSide
}

export function emitIf(body: Body, { args: [condition], results, blocks }: StepOf<'if'>): llvm.Value[] {
  const { frame, builder, wide } = body
  const test = body.get(condition)
  if (!body.varies(condition)) {
    if (results.some((result) => body.varies(result)) && blocks.every(mayRunUnasked)) {
      // Run ahead of the branch, the sides can share their work with what follows.
      const [whenTrue, whenFalse] = blocks.map((block) => body.run(block, results))
      return frame.branch(
        test,
        () => whenTrue,
        () => whenFalse,
      )
    }
    return frame.branch(
      test,
      () => body.run(blocks[0], results),
      () => body.run(blocks[1], results),
    )
  }
  const [whenTrue, whenFalse] = blocks.map((block, side) => {
    const mask = wide.within(body.mask, side === 0 ? test : builder.CreateNot(test))
    const run = (): llvm.Value[] => body.under(mask, () => body.run(block, results))
    if (mayRunUnasked(block)) return run()
    return frame.branch(wide.any(mask), run, () => results.map((result) => zero(body, result)))
  })
  return results.map((result, index) => {
    if (blocks[0].yields[index].ignored) return whenFalse[index]
    if (blocks[1].yields[index].ignored) return whenTrue[index]
    return blend(body, result, test, whenTrue[index], whenFalse[index])
  })
}

/** Each lane keeps the results of the last pass that it was in, so the carried values need no blending. */
export function emitLoop(body: Body, { args, results, blocks: [head, next], brief }: StepOf<'loop'>): llvm.Value[] {
  const { frame, builder, wide } = body
  const carried = head.params.slice(1)
  const [again] = head.yields
  const diverges = body.varies(again)
  const initial = [frame.int(0), ...args.map((arg, index) => body.get(arg, body.lanesOf(carried[index])))]
  if (diverges) initial.push(body.mask ?? wide.truth(true), ...results.map((result) => zero(body, result)))
  let outcome: llvm.Value[] = []
  frame.loop(initial, (values, goOnIf) => {
    body.set(head.params, values)
    const [running = body.mask, ...earlier] = values.slice(head.params.length)
    const [test, ...latest] = body.under(running, () => body.run(head, [again, ...results]))
    const staying = diverges ? wide.within(running, test) : running
    outcome = latest.map((value, at) =>
      diverges && running ? blend(body, results[at], running, value, earlier[at]) : value,
    )
    goOnIf(diverges && staying ? wide.any(staying) : test)
    const following = body.under(staying, () => body.run(next, carried))
    if (!brief) frame.checkInterruption()
    return [
      builder.CreateAdd(values[0], frame.int(1)),
      ...following,
      ...(diverges && staying ? [staying, ...outcome] : []),
    ]
  })
  return outcome
}

function zero(body: Body, value: Value): llvm.Value {
  return llvm.Constant.getNullValue(body.typeOf(value, body.lanesOf(value)))
}

function blend(
  { wide }: Body,
  { type }: Value,
  mask: llvm.Value,
  whenTrue: llvm.Value,
  whenFalse: llvm.Value,
): llvm.Value {
  return type === 'boolean' ? wide.merge(mask, whenTrue, whenFalse) : wide.select(mask, whenTrue, whenFalse)
}
