import llvm from 'llvm-bindings'
import { isArray } from '../analysis/ssa.ts'
import type { Routine, StepOf, Value } from '../analysis/ssa.ts'
import type { Body } from './body.ts'
import type { Frame } from './frame.ts'
import { externalSymbol, hasVectorForm } from './prelude-host.ts'

type Call = (args: llvm.Value[]) => llvm.Value

/** A routine's arguments as its LLVM function takes them. */
function argumentsFor(frame: Frame, routine: Routine, args: llvm.Value[]): llvm.Value[] {
  const context = frame.context && frame.unit.symbols.takesContext(routine) ? [frame.context] : []
  return [
    ...context,
    ...args.flatMap((arg, at) => (isArray(routine.parameters[at].kind) ? frame.arrayParts(arg) : [arg])),
  ]
}

export function callRoutine(frame: Frame, routine: Routine, args: llvm.Value[]): llvm.Value {
  return frame.call(frame.unit.symbols.routine(routine), ...argumentsFor(frame, routine, args))
}

export function emitCall(body: Body, { callee, args }: StepOf<'call'>): llvm.Value {
  const { frame, wide } = body
  const varying = args.map((arg) => body.varies(arg))
  const variant = varying.includes(true) && frame.unit.plan.variant(callee, varying)
  if (!variant) return laneByLane(body, args, (values) => callRoutine(frame, callee, values))
  const values = args.map((arg) => body.get(arg))
  const target = frame.unit.variantFunction(variant, wide.width)
  return body.builder.CreateCall(target, [...argumentsFor(frame, callee, values), body.mask ?? wide.truth(true)])
}

export function emitExternal(body: Body, { external, args, results: [result] }: StepOf<'external'>): llvm.Value {
  const { frame, builder, wide, mask } = body
  const { settings, machine } = frame.unit
  const call: Call = (values) =>
    frame.call(
      externalSymbol(external, settings),
      ...values.flatMap((value, at) => (isArray(args[at].type) ? frame.arrayParts(value) : [value])),
    )
  if (!body.varies(result)) return laneByLane(body, args, call)
  if (!hasVectorForm(external, settings, machine)) return onceIfAlike(body, args, call)
  const target = builder.CreateLoad(builder.getInt8PtrTy(), frame.unit.global(`kal.vector.${external.name}`))
  // What idle lanes hold could send the library down its slow path.
  const tamed = (arg: Value): llvm.Value =>
    mask ? wide.select(mask, body.get(arg, wide), wide.constant(0.5)) : body.get(arg, wide)
  return frame.branch(
    builder.CreateIsNotNull(target),
    () => [wide.helper(`vector.${external.name}`, target, ...args.map(tamed))],
    () => [laneByLane(body, args, call)],
  )[0]
}

/** A number passed for every element is the same in all lanes, which only shows at run time. One call then does. */
function onceIfAlike(body: Body, args: Value[], call: Call): llvm.Value {
  const { frame, builder, wide } = body
  const firsts = args.map((arg) => (body.varies(arg) ? wide.helper('first', body.get(arg)) : body.get(arg)))
  const differences = args.flatMap((arg, at) => {
    if (!body.varies(arg)) return []
    const [own, first] = [body.get(arg), wide.helper('splat', firsts[at])].map((value) => wide.bitsOf(value))
    return wide.fromComparison(builder.CreateICmpNE(own, first))
  })
  return frame.branch(
    wide.any(differences.reduce((a, b) => builder.CreateOr(a, b))),
    () => [laneByLane(body, args, call)],
    () => [wide.helper('splat', call(firsts))],
  )[0]
}

/** Makes a scalar call for each running lane, or just one if no argument varies. */
function laneByLane(body: Body, args: Value[], call: Call): llvm.Value {
  const { frame, builder, wide, mask } = body
  if (!args.some((arg) => body.varies(arg))) return call(args.map((arg) => body.get(arg)))
  const slots = args.map((arg, at) => {
    if (!body.varies(arg)) return undefined
    const slot = frame.slot(wide.width, `argument ${at} of ${wide.width}`)
    wide.store(slot, body.get(arg))
    return slot
  })
  // A result takes its argument's place, so idle lanes keep a defined value.
  const results = slots.find((slot) => slot) as llvm.Value
  const word = builder.getInt32Ty()
  frame.loop([mask ? wide.helper('bits', mask) : frame.int(2 ** wide.width - 1, word)], ([waiting], goOnIf) => {
    const lane = builder.CreateZExt(frame.call('llvm.cttz.i32', waiting, builder.getTrue()), frame.integer)
    const at = (slot: llvm.Value): llvm.Value => builder.CreateInBoundsGEP(frame.double, slot, lane)
    const values = slots.map((slot, index) =>
      slot ? builder.CreateLoad(frame.double, at(slot)) : body.get(args[index]),
    )
    builder.CreateStore(call(values), at(results))
    const rest = builder.CreateAnd(waiting, builder.CreateSub(waiting, frame.int(1, word)))
    goOnIf(builder.CreateICmpNE(rest, llvm.Constant.getNullValue(word)))
    return [rest]
  })
  return wide.load(results)
}
