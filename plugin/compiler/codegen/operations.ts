import type llvm from 'llvm-bindings'
import { groupSize } from '../analysis/ssa.ts'
import type { OpStep } from '../analysis/ssa.ts'
import type { Body } from './body.ts'
import type { Lanes } from './lanes.ts'
import { emitRandom } from './random.ts'

const instructions = {
  add: 'CreateFAdd',
  sub: 'CreateFSub',
  mul: 'CreateFMul',
  div: 'CreateFDiv',
  and: 'CreateAnd',
  or: 'CreateOr',
} as const

const comparisons = {
  oeq: 'CreateFCmpOEQ',
  one: 'CreateFCmpONE',
  ogt: 'CreateFCmpOGT',
  oge: 'CreateFCmpOGE',
  olt: 'CreateFCmpOLT',
  ole: 'CreateFCmpOLE',
  ult: 'CreateFCmpULT',
  une: 'CreateFCmpUNE',
} as const

export function emitOp(body: Body, { op, args, results: [result], written }: OpStep): llvm.Value {
  const { builder, frame } = body
  const lanes = body.lanesOf(result)
  const name = body.nameOf(result)
  const [a, b] = args.map((arg) => (arg.type === 'pass' ? body.get(arg) : body.get(arg, lanes)))
  switch (op) {
    case 'add':
    case 'sub':
    case 'mul':
    case 'div':
    case 'and':
    case 'or':
      if (written && frame.unit.settings.fastMath) return lanes.helper(op, a, b)
      return builder[instructions[op]](a, b, name)
    case 'neg':
      return builder.CreateFNeg(a, name)
    case 'not':
      return builder.CreateNot(a, name)
    case 'number':
      return lanes.toNumber(a)
    case 'sqrt':
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'fabs':
      return lanes.intrinsic(op, a)
    case 'copysign':
      return lanes.intrinsic(op, a, b)
    case 'min':
      // The two orders differ only for zeros and NaN, and their bits together give -0 and NaN, as `Math.min` does.
      return lanes.fromBits(builder.CreateOr(lanes.bitsOf(lesser(builder, a, b)), lanes.bitsOf(lesser(builder, b, a))))
    case 'random':
      return emitRandom(builder, lanes, a, b)
    case 'length':
      return lengthAsNumber(body, a)
    case 'count':
      return count(body, lanes, a)
    case 'shortCount':
      return builder.CreateSIToFP(builder.CreateTrunc(a, builder.getInt32Ty()), frame.double, name)
    case 'groupEnd':
      return count(body, lanes, builder.CreateOr(a, frame.int(groupSize - 1)))
    case 'passBelow':
      return builder.CreateICmpSLT(a, builder.CreateFPToSI(b, frame.integer))
    default:
      return lanes.fromComparison(builder[comparisons[op]](a, b))
  }
}

/** `a` if it is less, else `b`: one instruction on x86. */
export function lesser(builder: llvm.IRBuilder, a: llvm.Value, b: llvm.Value): llvm.Value {
  return builder.CreateSelect(builder.CreateFCmpOLT(a, b), a, b)
}

export function lengthOf({ builder, frame }: Body, array: llvm.Value): llvm.Value {
  return builder.CreateZExt(frame.arrayParts(array)[1], frame.integer)
}

export function lengthAsNumber(body: Body, array: llvm.Value): llvm.Value {
  return body.builder.CreateSIToFP(lengthOf(body, array), body.frame.double)
}

/** A pass that varies is held as its first lane's, and the other lanes follow on from it. */
function count({ builder, frame }: Body, lanes: Lanes, pass: llvm.Value): llvm.Value {
  const first = builder.CreateSIToFP(pass, frame.double)
  return lanes.width === 1 ? first : builder.CreateFAdd(lanes.helper('splat', first), lanes.helper('iota'))
}
