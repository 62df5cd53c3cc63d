import llvm from 'llvm-bindings'
import { isArray } from '../analysis/ssa.ts'
import type { Block, Routine } from '../analysis/ssa.ts'
import type { Variant } from '../passes/plan.ts'
import { Body } from './body.ts'
import { Frame } from './frame.ts'
import type { UnitWriter } from './unit.ts'

/** Binds the function's arguments to the block's parameters, and gives the number of the next argument. */
function receive(body: Body, routine: Routine, { params }: Block): number {
  const { frame } = body
  let taken = 0
  const take = (): llvm.Value => frame.target.getArg(taken++)
  if (frame.unit.symbols.takesContext(routine)) frame.context = take()
  const args = params.map(({ type }) => (isArray(type) ? frame.array(take(), take()) : take()))
  body.set(params, args)
  return taken
}

export function writeRoutine(unit: UnitWriter, routine: Routine): void {
  const frame = Frame.define(unit, unit.symbols.routine(routine), routine)
  const body = new Body(frame)
  const block = unit.plan.scalar(routine)
  receive(body, routine, block)
  if (routine.facts.checksStack) frame.checkStack()
  frame.finish(body.run(block)[0])
}

/** A routine across lanes. Its last argument is the mask. */
export function writeVariant(unit: UnitWriter, variant: Variant, width: number, symbol: string): llvm.Function {
  const { routine, body: block, varying } = variant
  const scalar = unit.function(unit.symbols.routine(routine))
  const [number, mask] = [0, 1].map((index) => unit.function(`kal.types.${width}`).getArg(index).getType())
  const varies = block.params.flatMap((param) => (isArray(param.type) ? [false, false] : [varying.has(param)]))
  if (unit.symbols.takesContext(routine)) varies.unshift(false)
  const parameters = varies.map((isWide, index) => (isWide ? number : scalar.getArg(index).getType()))
  const result = varying.has(block.yields[0]) ? number : scalar.getReturnType()
  const type = llvm.FunctionType.get(result, [...parameters, mask], false)
  const target = llvm.Function.Create(type, llvm.Function.LinkageTypes.InternalLinkage, symbol, unit.module)
  target.setDoesNotThrow()
  const frame = new Frame(unit, target, routine)
  const body = new Body(frame, width, varying)
  body.mask = target.getArg(receive(body, routine, block))
  frame.finish(body.run(block)[0])
  return target
}
