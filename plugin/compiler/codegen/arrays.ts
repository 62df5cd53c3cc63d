import type llvm from 'llvm-bindings'
import type { Site, StepOf, Value } from '../analysis/ssa.ts'
import type { ElementKind } from '../syntax/tree.ts'
import type { Body } from './body.ts'
import type { Lanes } from './lanes.ts'
import { lengthAsNumber, lengthOf, lesser } from './operations.ts'

/** Adding this rounds to a whole number, ties to even, and leaves it in the low bits. No input is undefined. */
const shifter = 1.5 * 2 ** 52

const integerRanges = { i32: [-(2 ** 31), 2 ** 31 - 1], u8: [0, 255] }

/** One array, as a step uses it. */
class Elements {
  readonly #body: Body
  readonly #kind: ElementKind
  readonly #data: llvm.Value

  constructor(body: Body, array: Value) {
    this.#body = body
    this.#kind = array.type as ElementKind
    this.#data = body.frame.arrayParts(body.get(array))[0]
  }

  #at(index: llvm.Value): llvm.Value {
    return this.#body.builder.CreateInBoundsGEP(this.#body.frame.element(this.#kind), this.#data, index)
  }

  #toNumber(lanes: Lanes, element: llvm.Value): llvm.Value {
    if (this.#kind === 'f64') return element
    const conversion = ({ f32: 'CreateFPExt', i32: 'CreateSIToFP', u8: 'CreateUIToFP' } as const)[this.#kind]
    return this.#body.builder[conversion](element, lanes.number)
  }

  /** As many neighbours as there are lanes. */
  read(lanes: Lanes, first: llvm.Value): llvm.Value {
    const { builder, frame } = this.#body
    const at = this.#at(first)
    const isScalar = lanes.width === 1
    return this.#toNumber(
      lanes,
      isScalar ? builder.CreateLoad(frame.element(this.#kind), at) : lanes.helper(`load.${this.#kind}`, at),
    )
  }

  gather(lanes: Lanes, indices: llvm.Value): llvm.Value {
    return this.#toNumber(lanes, lanes.helper(`gather.${this.#kind}`, this.#data, indices))
  }

  write(index: llvm.Value, number: llvm.Value): void {
    this.#body.builder.CreateStore(this.#fromNumber(number), this.#at(index))
  }

  #fromNumber(number: llvm.Value): llvm.Value {
    const { builder, frame, scalar } = this.#body
    const kind = this.#kind
    if (kind === 'f64') return number
    if (kind === 'f32') return builder.CreateFPTrunc(number, frame.element(kind))
    const [least, most] = integerRanges[kind].map((limit) => scalar.constant(limit))
    const defined =
      kind === 'u8' ? number : builder.CreateSelect(builder.CreateFCmpOEQ(number, number), number, scalar.constant(0))
    const clamped = lesser(builder, builder.CreateSelect(builder.CreateFCmpOGT(defined, least), defined, least), most)
    return builder.CreateTrunc(
      scalar.bitsOf(builder.CreateFAdd(clamped, scalar.constant(shifter))),
      frame.element(kind),
    )
  }
}

/** An index as an integer, and whether it was whole. The integer is huge or negative if the index is. */
function toIndex({ builder }: Body, lanes: Lanes, number: llvm.Value): { index: llvm.Value; isWhole: llvm.Value } {
  const shift = lanes.constant(shifter)
  const shifted = builder.CreateFAdd(number, shift)
  return {
    index: builder.CreateSub(lanes.bitsOf(shifted), lanes.bitsOf(shift)),
    isWhole: builder.CreateFCmpOEQ(builder.CreateFSub(shifted, shift), number),
  }
}

function failIndex(body: Body, site: Site, index: llvm.Value, array: llvm.Value): void {
  const { frame } = body
  const length = lengthAsNumber(body, array)
  if (frame.context) return frame.fail(frame.context, frame.unit.siteNumber(site), index, length)
  const { line, column } = site.span.source.locate(site.span.start)
  frame.call(
    'kal.fail',
    body.builder.CreateGlobalStringPtr(`${site.span.source.name}:${line}:${column}`),
    index,
    length,
  )
}

export function emitAccess(
  body: Body,
  { kind, site, args: [array, at, value] }: StepOf<'load' | 'store'>,
): llvm.Value[] {
  if (body.varies(at)) return [loadAcrossLanes(body, site, array, body.get(at))]
  const { builder, frame, scalar } = body
  const { index, isWhole } = toIndex(body, scalar, body.get(at))
  const isValid = builder.CreateAnd(isWhole, builder.CreateICmpULT(index, lengthOf(body, body.get(array))))
  frame.require(isValid, () => failIndex(body, site, body.get(at), body.get(array)))
  const elements = new Elements(body, array)
  if (kind === 'load') return [elements.read(scalar, index)]
  elements.write(index, body.get(value))
  return []
}

/** A failure here does not say which lane's it is. The caller runs the elements again one by one, which does. */
function loadAcrossLanes(body: Body, site: Site, array: Value, at: llvm.Value): llvm.Value {
  const { builder, frame, scalar, wide, mask } = body
  const elements = new Elements(body, array)
  const lengthInt = lengthOf(body, body.get(array))
  const lead = wide.helper('first', at)
  const first = toIndex(body, scalar, lead)
  const inOrder = (): llvm.Value[] => {
    const expected = builder.CreateFAdd(wide.helper('splat', lead), wide.helper('iota'))
    const strays = wide.within(mask, wide.fromComparison(builder.CreateFCmpUNE(at, expected)))
    const conditions = [
      first.isWhole,
      builder.CreateICmpULT(first.index, lengthInt),
      builder.CreateICmpULE(builder.CreateAdd(first.index, frame.int(wide.width)), lengthInt),
      builder.CreateNot(wide.any(strays)),
    ]
    return [conditions.reduce((a, b) => builder.CreateAnd(a, b))]
  }
  // Neighbours take one load. Two lanes tell most other patterns apart cheaply.
  const startsInOrder = builder.CreateFCmpOEQ(wide.helper('second', at), builder.CreateFAdd(lead, scalar.constant(1)))
  const [areNeighbours] = frame.branch(startsInOrder, inOrder, () => [builder.getFalse()])
  const gather = (): llvm.Value[] => {
    const { index, isWhole } = toIndex(body, wide, at)
    const length = wide.helper('splat', lengthAsNumber(body, body.get(array)))
    const isValid = [isWhole, builder.CreateFCmpOGE(at, wide.constant(0)), builder.CreateFCmpOLT(at, length)]
      .map((compared) => wide.fromComparison(compared))
      .reduce((a, b) => builder.CreateAnd(a, b))
    const anyFails = wide.any(wide.within(mask, builder.CreateNot(isValid)))
    frame.require(builder.CreateNot(anyFails), () => failIndex(body, site, lead, body.get(array)))
    // Idle lanes read element 0, which exists since some lane's index was valid.
    return [elements.gather(wide, mask ? builder.CreateAnd(index, mask) : index)]
  }
  return frame.branch(areNeighbours, () => [elements.read(wide, first.index)], gather)[0]
}

export function emitUncheckedAccess(body: Body, { kind, args }: StepOf<'read' | 'write'>): llvm.Value[] {
  const { builder, frame } = body
  const [array, first, stride, pass, value] = args
  const [start, step] = [first, stride].map((whole) => builder.CreateFPToSI(body.get(whole), frame.integer))
  const index = builder.CreateAdd(start, builder.CreateMul(step, body.get(pass)))
  const elements = new Elements(body, array)
  if (kind === 'write') {
    elements.write(index, body.get(value))
    return []
  }
  const lanes = body.lanesOf(pass)
  if (lanes.width === 1 || stride.literal === 1) return [elements.read(lanes, index)]
  const offsets = builder.CreateMul(lanes.helper('splatInteger', step), lanes.helper('iotaInteger'))
  return [elements.gather(lanes, builder.CreateAdd(lanes.helper('splatInteger', index), offsets))]
}
