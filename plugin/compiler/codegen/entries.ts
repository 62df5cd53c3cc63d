// How the outside reaches a routine. `native/module.h` describes the same layout from the other side.
import llvm from 'llvm-bindings'
import type { Constant, Routine } from '../analysis/ssa.ts'
import type { Variant } from '../passes/plan.ts'
import { Body } from './body.ts'
import { callRoutine } from './calls.ts'
import { Frame } from './frame.ts'
import type { Lanes } from './lanes.ts'
import { isHosted } from './prelude-host.ts'
import { widthFor } from './shapes.ts'
import type { UnitWriter } from './unit.ts'

/**
 * Each parameter has an operand: a pointer and a size. An array's size is its length. A number's is a mask
 * for the element's index: all ones for a column of values, zero for one value that stands for every element.
 */
function readOperands(frame: Frame, routine: Routine): (element: llvm.Value, lanes: Lanes) => llvm.Value[] {
  const { builder, size } = frame
  if (isHosted(frame.unit.settings)) frame.context = frame.target.getArg(0)
  const words = builder.CreateBitCast(frame.target.getArg(1), llvm.PointerType.getUnqual(size))
  const word = (index: number): llvm.Value => builder.CreateInBoundsGEP(size, words, frame.int(index))
  const operands = routine.parameters.map(({ kind }, index) => {
    const pointer = llvm.PointerType.getUnqual(frame.element(kind === 'number' ? 'f64' : kind))
    const data = builder.CreateLoad(
      pointer,
      builder.CreateBitCast(word(2 * index), llvm.PointerType.getUnqual(pointer)),
    )
    return { kind, data, extent: builder.CreateLoad(size, word(2 * index + 1)) }
  })
  return (element, lanes) =>
    operands.map(({ kind, data, extent }) =>
      kind === 'number'
        ? lanes.load(builder.CreateInBoundsGEP(frame.double, data, builder.CreateAnd(element, extent)))
        : frame.array(data, extent),
    )
}

function keep(frame: Frame, constant: Constant, value: llvm.Value): void {
  frame.builder.CreateStore(value, frame.unit.global(frame.unit.symbols.constant(constant)))
}

/** Computes one element. A constant's entry also stores the constant. */
export function writeEntry(unit: UnitWriter, routine: Routine): void {
  const frame = Frame.define(unit, unit.symbols.entry(routine), { ...routine, name: `${routine.name}.entry` })
  const args = readOperands(frame, routine)(frame.target.getArg(2), new Body(frame).scalar)
  const result = callRoutine(frame, routine, args)
  const constant = unit.program.constants.find(({ initialiser }) => initialiser === routine)
  if (constant) keep(frame, constant, result)
  frame.finish(result)
}

/** Computes as many elements as fill its lanes, and returns how many that was. */
export function writeKernel(unit: UnitWriter, { routine, body: block, varying }: Variant): void {
  const frame = Frame.define(unit, unit.symbols.kernel(routine), { ...routine, name: `${routine.name}.map` })
  const { builder, size } = frame
  const body = new Body(frame, widthFor(block, unit.machine), varying)
  const { wide } = body
  const argumentsAt = readOperands(frame, routine)
  const end = builder.CreateAnd(frame.target.getArg(3), frame.int(-wide.width, size))
  frame.loop([frame.int(0, size)], ([element], goOnIf) => {
    goOnIf(builder.CreateICmpULT(element, end))
    body.set(block.params, argumentsAt(element, wide))
    body.run(block, [])
    wide.store(
      builder.CreateInBoundsGEP(frame.double, frame.target.getArg(2), element),
      body.get(block.yields[0], wide),
    )
    return [builder.CreateAdd(element, frame.int(wide.width, size))]
  })
  frame.finish(end)
}

/** With no JavaScript to do it, an object evaluates its constants and top-level expressions when it starts. */
export function writeStartUp(unit: UnitWriter): void {
  const { entry, constants, statements } = unit.program
  const isMain = unit.settings.flavour === 'executable'
  const symbol = isMain ? 'main' : 'kal.start'
  const frame = Frame.define(unit, symbol, { name: symbol, span: { source: entry.source, start: 0, end: 0 } })
  for (const constant of constants) {
    if (constant.literal === undefined) keep(frame, constant, callRoutine(frame, constant.initialiser, []))
  }
  for (const statement of statements) {
    const value = callRoutine(frame, statement, [])
    if (isMain) frame.call('kal_print_value', value)
  }
  frame.finish(isMain ? frame.builder.getInt32(0) : undefined)
}
