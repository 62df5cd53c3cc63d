// Term k of a whole group goes to partial total k mod 16. The totals are then folded in half until one is left.
import type llvm from 'llvm-bindings'
import { groupSize } from '../analysis/ssa.ts'
import type { StepOf } from '../analysis/ssa.ts'
import { Body } from './body.ts'
import type { Frame } from './frame.ts'
import type { Lanes } from './lanes.ts'
import { widthFor } from './shapes.ts'

function partial(frame: Frame, lanes: Lanes, partials: llvm.Value, index: llvm.Value): llvm.Value {
  return frame.builder.CreateInBoundsGEP(frame.double, partials, frame.builder.CreateMul(index, frame.int(lanes.width)))
}

function total(frame: Frame, lanes: Lanes, partials: llvm.Value): llvm.Value {
  let totals = Array.from({ length: groupSize }, (_, index) =>
    lanes.load(partial(frame, lanes, partials, frame.int(index))),
  )
  while (totals.length > 1) {
    const upper = totals.splice(totals.length / 2)
    totals = totals.map((lower, index) => frame.builder.CreateFAdd(lower, upper[index]))
  }
  return totals[0]
}

/** The general form, in which every lane has partial totals of its own. */
export function emitPartials(body: Body, { action, args: [partials, pass, term] }: StepOf<'partials'>): llvm.Value[] {
  const { frame, builder, wide, mask } = body
  if (action === 'new') return [frame.slot(groupSize * wide.width)]
  const slot = body.get(partials)
  if (action === 'total') return [total(frame, wide, slot)]
  if (action === 'clear') {
    for (let index = 0; index < groupSize; index++)
      wide.store(partial(frame, wide, slot, frame.int(index)), wide.constant(0))
    return []
  }
  const at = partial(frame, wide, slot, builder.CreateAnd(body.get(pass), frame.int(groupSize - 1)))
  const added = mask ? wide.select(mask, body.get(term, wide), wide.constant(0)) : body.get(term, wide)
  wide.store(at, builder.CreateFAdd(wide.load(at), added))
  return []
}

/** The fast form, inside scalar code: the lanes are neighbouring terms of one sum. */
export function emitGroups(outer: Body, { args: [count], blocks: [block] }: StepOf<'groups'>): llvm.Value {
  const { frame, builder } = outer
  const body = new Body(frame, widthFor(block, frame.unit.machine), frame.unit.plan.varying(block, block.params), outer)
  const { wide } = body
  const end = builder.CreateFPToSI(outer.get(count), frame.integer)
  // The totals take turns, so that one copy of the body serves them all.
  const initial = Array.from({ length: groupSize / wide.width }, () => wide.constant(0))
  let totals = initial
  frame.loop([frame.int(0), ...initial], ([pass, oldest, ...others], goOnIf) => {
    body.set(block.params, [pass])
    body.run(block, [])
    totals = [...others, builder.CreateFAdd(oldest, body.get(block.yields[0], wide))]
    const next = builder.CreateAdd(pass, frame.int(wide.width))
    goOnIf(builder.CreateICmpSLT(next, end))
    frame.checkInterruption()
    return [next, ...totals]
  })
  const slot = frame.slot(groupSize)
  totals.forEach((vector, index) => wide.store(partial(frame, wide, slot, frame.int(index)), vector))
  return total(frame, outer.scalar, slot)
}
