// Finds the indices that move through an array in even steps as a range loop counts,
// and builds the test, made once before the loop, that all of them are in bounds.
import type { Builder, Copier } from '../analysis/builder.ts'
import { isWhole } from '../analysis/builtins.ts'
import { literal, stepsIn } from '../analysis/ssa.ts'
import type { Block, Step, Value } from '../analysis/ssa.ts'

/** A value that is `first + stride * pass`. `bound` is at least the size of every number on the way to it. */
export interface Line {
  first: Value
  stride: Value
  bound: Value
}

type Movement = 'fixed' | 'linear'

/** Sums and products of whole numbers below this are exact. */
const exactBelow = 2 ** 52
/** Keeps the recursion over an index's terms shallow. */
const deepestIndex = 64

export class Strides {
  /** The loads and stores whose checks can leave the loop. */
  readonly accesses = new Set<Step>()
  readonly #counter: Value
  readonly #inside = new Set<Value>()
  readonly #movements = new Map<Value, { movement: Movement; depth: number }>()

  constructor(body: Block) {
    this.#counter = body.params[0]
    for (const param of body.params) this.#inside.add(param)
    this.#movements.set(this.#counter, { movement: 'linear', depth: 0 })
    for (const step of stepsIn(body)) {
      for (const value of [...step.results, ...step.blocks.flatMap(({ params }) => params)]) this.#inside.add(value)
      if (step.kind === 'op') this.#classify(step.results[0], step.op, step.args)
      const isAccess = step.kind === 'load' || step.kind === 'store'
      if (isAccess && !this.#inside.has(step.args[0]) && this.#movement(step.args[1])) this.accesses.add(step)
    }
  }

  #movement(value: Value): Movement | undefined {
    return this.#inside.has(value) ? this.#movements.get(value)?.movement : 'fixed'
  }

  #classify(result: Value, op: string, args: Value[]): void {
    const movements = args.map((arg) => this.#movement(arg))
    const depth = 1 + Math.max(...args.map((arg) => this.#movements.get(arg)?.depth ?? 0))
    if (movements.includes(undefined) || depth > deepestIndex) return
    const moving = movements.filter((movement) => movement === 'linear').length
    if (moving === 0) this.#movements.set(result, { movement: 'fixed', depth })
    else if (op === 'add' || op === 'sub' || op === 'neg' || (op === 'mul' && moving === 1)) {
      this.#movements.set(result, { movement: 'linear', depth })
    }
  }

  /** Emits the test for a loop of `count` passes from `start`, and gives each access its line. */
  prove(copier: Copier, start: Value, count: Value): { safe: Value; lines: Map<Step, Line> } {
    const b: Builder = copier.builder
    const conditions = [isWhole(b, start)]
    const size = (value: Value): Value => b.op('add', b.op('fabs', value), literal(1))
    const counter = { first: start, stride: literal(1), bound: b.op('add', size(start), count) }
    const known = new Map<Value, Line>([[this.#counter, counter]])
    const hoisted = new Map<Value, Value>()

    const fixed = (value: Value): Value => {
      if (!this.#inside.has(value) || !value.origin) return copier.of(value)
      const copy = hoisted.get(value) ?? b.op(value.origin.op, ...value.origin.args.map(fixed))
      hoisted.set(value, copy)
      return copy
    }
    const lineOf = (value: Value): Line => {
      const line = known.get(value) ?? derive(value)
      known.set(value, line)
      return line
    }
    const derive = (value: Value): Line => {
      if (this.#movement(value) === 'fixed' || !value.origin) {
        const first = fixed(value)
        conditions.push(isWhole(b, first))
        return { first, stride: literal(0), bound: size(first) }
      }
      const { op, args } = value.origin
      const [x, y] = args.map(lineOf)
      if (op === 'neg') return { first: b.op(op, x.first), stride: b.op(op, x.stride), bound: x.bound }
      const first = b.op(op, x.first, y.first)
      if (op !== 'mul') return { first, stride: b.op(op, x.stride, y.stride), bound: b.op('add', x.bound, y.bound) }
      const [moving, factor] = this.#movement(args[0]) === 'linear' ? [x, y] : [y, x]
      return { first, stride: b.op(op, moving.stride, factor.first), bound: b.op(op, x.bound, y.bound) }
    }

    const lines = new Map<Step, Line>()
    const lastPass = b.op('sub', count, literal(1))
    conditions.push(b.op('olt', counter.bound, literal(exactBelow)))
    for (const access of this.accesses) {
      const line = lineOf(access.args[1])
      const length = b.op('length', copier.of(access.args[0]))
      conditions.push(b.op('olt', line.bound, literal(exactBelow)))
      for (const index of [line.first, b.op('add', line.first, b.op('mul', line.stride, lastPass))]) {
        conditions.push(b.op('oge', index, literal(0)), b.op('olt', index, length))
      }
      lines.set(access, line)
    }
    return { safe: b.all(conditions), lines }
  }
}
