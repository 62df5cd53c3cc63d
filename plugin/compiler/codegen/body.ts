import llvm from 'llvm-bindings'
import { isArray } from '../analysis/ssa.ts'
import type { Block, Step, Value } from '../analysis/ssa.ts'
import type { ElementKind } from '../syntax/tree.ts'
import { emitAccess, emitUncheckedAccess } from './arrays.ts'
import { emitCall, emitExternal } from './calls.ts'
import { emitIf, emitLoop } from './control.ts'
import type { Frame } from './frame.ts'
import { Lanes } from './lanes.ts'
import type { Mask } from './lanes.ts'
import { emitOp } from './operations.ts'
import { emitGroups, emitPartials } from './sums.ts'

/** Emits steps. Scalar code is the case in which no value varies. */
export class Body {
  readonly frame: Frame
  readonly builder: llvm.IRBuilder
  readonly scalar: Lanes
  readonly wide: Lanes
  mask: Mask
  readonly #varying: Set<Value>
  readonly #values: Map<Value, llvm.Value>

  /** `outer` is the scalar code that this is a part of. */
  constructor(frame: Frame, width = 1, varying = new Set<Value>(), outer?: Body) {
    this.frame = frame
    this.builder = frame.builder
    this.scalar = new Lanes(frame, 1)
    this.wide = width === 1 ? this.scalar : new Lanes(frame, width)
    this.#varying = varying
    this.#values = outer ? outer.#values : new Map()
  }

  varies(value: Value): boolean {
    return this.#varying.has(value)
  }

  /** The width that a value is held at. */
  lanesOf(value: Value): Lanes {
    return this.varies(value) ? this.wide : this.scalar
  }

  typeOf({ type }: Value, lanes: Lanes): llvm.Type {
    const { frame } = this
    if (!isArray(type)) return type === 'boolean' ? lanes.boolean : type === 'pass' ? frame.integer : lanes.number
    const data = llvm.PointerType.getUnqual(frame.element(type as ElementKind))
    return llvm.StructType.get(frame.unit.context, [data, frame.size])
  }

  /** A value at a width, spread over the lanes if it is the same in all. */
  get(value: Value, lanes: Lanes = this.lanesOf(value)): llvm.Value {
    if (value.ignored) return llvm.UndefValue.get(this.typeOf(value, lanes))
    if (value.literal !== undefined) {
      if (value.type === 'pass') return this.frame.int(value.literal)
      return value.type === 'boolean' ? lanes.truth(value.literal === 1) : lanes.constant(value.literal)
    }
    const held = this.#values.get(value)
    if (!held) throw new Error(`${value.name ?? 'a value'} is used before it is made`)
    return lanes === this.lanesOf(value) ? held : this.spread(held, value)
  }

  spread(scalar: llvm.Value, { type }: Value): llvm.Value {
    if (type === 'number') return this.wide.helper('splat', scalar)
    return this.wide.helper('splatInteger', this.builder.CreateSExt(scalar, this.frame.integer))
  }

  set(values: Value[], made: llvm.Value[]): void {
    values.forEach((value, index) => this.#values.set(value, made[index]))
  }

  /** A name for the instruction that makes a value, where people will read the IR. */
  nameOf({ name }: Value): string {
    return (this.frame.unit.settings.flavour === 'object' && name) || ''
  }

  under<Result>(mask: Mask, emit: () => Result): Result {
    const outer = this.mask
    this.mask = mask
    const result = emit()
    this.mask = outer
    return result
  }

  /** Emits a block, and gives what it yields at the widths that `like` are held at. */
  run({ steps, yields }: Block, like: Value[] = yields): llvm.Value[] {
    for (const step of steps) {
      this.frame.at(step.at)
      this.set(step.results, this.#emit(step))
    }
    return like.map((model, index) => this.get(yields[index], this.lanesOf(model)))
  }

  #emit(step: Step): llvm.Value[] {
    switch (step.kind) {
      case 'op':
        return [emitOp(this, step)]
      case 'call':
        return [emitCall(this, step)]
      case 'external':
        return [emitExternal(this, step)]
      case 'constant':
        return [this.frame.loadOnEntry(this.frame.unit.symbols.constant(step.constant))]
      case 'load':
      case 'store':
        return emitAccess(this, step)
      case 'read':
      case 'write':
        return emitUncheckedAccess(this, step)
      case 'if':
        return emitIf(this, step)
      case 'loop':
        return emitLoop(this, step)
      case 'groups':
        return [emitGroups(this, step)]
      case 'partials':
        return emitPartials(this, step)
      case 'range':
        throw new Error('a range was not expanded')
    }
  }
}
