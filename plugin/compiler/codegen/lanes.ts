import llvm from 'llvm-bindings'
import type { Frame } from './frame.ts'
import { intrinsicName } from './prelude.ts'

/** Which lanes are running: all ones or all zeros in each. Absent when all are. Never empty where code can fail. */
export type Mask = llvm.Value | undefined

/** Types and operations at one width. At width 1 they are the scalar ones, and a boolean is an `i1`. */
export class Lanes {
  readonly width: number
  readonly number: llvm.Type
  readonly integer: llvm.Type
  readonly boolean: llvm.Type
  readonly #frame: Frame

  constructor(frame: Frame, width: number) {
    this.#frame = frame
    this.width = width
    const types = width === 1 ? undefined : frame.unit.function(`kal.types.${width}`)
    this.number = types?.getArg(0).getType() ?? frame.double
    this.integer = types?.getArg(1).getType() ?? frame.integer
    this.boolean = types ? this.integer : frame.builder.getInt1Ty()
  }

  helper(name: string, ...args: llvm.Value[]): llvm.Value {
    return this.#frame.call(`kal.${name}.${this.width}`, ...args)
  }

  intrinsic(name: string, ...args: llvm.Value[]): llvm.Value {
    return this.#frame.call(intrinsicName(name, this.width), ...args)
  }

  constant(value: number): llvm.Value {
    return llvm.ConstantFP.get(this.number, value)
  }

  int(value: number): llvm.Value {
    return this.#frame.int(value, this.integer)
  }

  truth(value: boolean): llvm.Value {
    return value ? llvm.Constant.getAllOnesValue(this.boolean) : llvm.Constant.getNullValue(this.boolean)
  }

  bitsOf(number: llvm.Value): llvm.Value {
    return this.#frame.builder.CreateBitCast(number, this.integer)
  }

  fromBits(bits: llvm.Value): llvm.Value {
    return this.#frame.builder.CreateBitCast(bits, this.number)
  }

  /**
   * A comparison as a boolean. The fence hides that a mask has one bit of meaning a lane:
   * LLVM would narrow it, and then pack and unpack it on every pass of a loop.
   */
  fromComparison(compared: llvm.Value): llvm.Value {
    if (this.width === 1) return compared
    const mask = this.#frame.builder.CreateSExt(compared, this.integer)
    return this.bitsOf(this.intrinsic('arithmetic.fence', this.fromBits(mask)))
  }

  /** 1 where true, 0 where false. */
  toNumber(boolean: llvm.Value): llvm.Value {
    const { builder } = this.#frame
    if (this.width === 1) return builder.CreateUIToFP(boolean, this.number)
    return this.fromBits(builder.CreateAnd(boolean, this.bitsOf(this.constant(1))))
  }

  select(boolean: llvm.Value, whenTrue: llvm.Value, whenFalse: llvm.Value): llvm.Value {
    const { builder, unit } = this.#frame
    if (this.width === 1) return builder.CreateSelect(boolean, whenTrue, whenFalse)
    // AVX2 blends by the sign bit; the others by every bit.
    if (unit.machine.level === 'avx2') {
      return builder.CreateSelect(builder.CreateICmpSLT(boolean, this.int(0)), whenTrue, whenFalse)
    }
    return builder.CreateBitCast(this.merge(boolean, this.bitsOf(whenTrue), this.bitsOf(whenFalse)), whenTrue.getType())
  }

  /** A selection bit by bit, which simplifies where a side is a constant mask. */
  merge(mask: llvm.Value, whenTrue: llvm.Value, whenFalse: llvm.Value): llvm.Value {
    const { builder } = this.#frame
    return builder.CreateOr(builder.CreateAnd(mask, whenTrue), builder.CreateAnd(builder.CreateNot(mask), whenFalse))
  }

  within(mask: Mask, condition: llvm.Value): llvm.Value {
    return mask ? this.#frame.builder.CreateAnd(mask, condition) : condition
  }

  any(boolean: llvm.Value): llvm.Value {
    return this.width === 1 ? boolean : this.helper('any', boolean)
  }

  load(at: llvm.Value): llvm.Value {
    return this.width === 1 ? this.#frame.builder.CreateLoad(this.number, at) : this.helper('load.f64', at)
  }

  store(at: llvm.Value, value: llvm.Value): void {
    if (this.width === 1) this.#frame.builder.CreateStore(value, at)
    else this.helper('store', at, value)
  }
}
