import type { Span } from '../diagnostics/source.ts'
import { fresh, isArray, literal, truth } from './ssa.ts'
import type { Action, Block, Op, OpStep, Step, Type, Value } from './ssa.ts'

/** JavaScript's arithmetic is IEEE's, so these give the bits that the machine would. */
const folds: Partial<Record<Op, (a: number, b: number) => number | boolean>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  neg: (a) => -a,
  fabs: Math.abs,
  trunc: Math.trunc,
  ceil: Math.ceil,
  oeq: (a, b) => a === b,
  one: (a, b) => a !== b && !Number.isNaN(a) && !Number.isNaN(b),
  olt: (a, b) => a < b,
  not: (a) => !a,
  number: (a) => a,
}

const booleanOps = new Set<Op>([
  'oeq',
  'one',
  'ogt',
  'oge',
  'olt',
  'ole',
  'ult',
  'une',
  'and',
  'or',
  'not',
  'passBelow',
])

/** The boolean that a number is the 0 or 1 of. */
function asBoolean(value: Value): Value | undefined {
  if (value.origin?.op === 'number') return value.origin.args[0]
  const isBit = value.type === 'number' && (Object.is(value.literal, 0) || value.literal === 1)
  return isBit ? truth(value.literal === 1) : undefined
}

/** Replaces a step while copying, or declines by returning nothing. */
export type Rewrite = (step: Step, args: Value[], copier: Copier) => Value[] | undefined

/** Appends steps to the block being built, and simplifies what it can as it goes. */
export class Builder {
  at: Span
  #steps: Step[] = []

  constructor(at: Span) {
    this.at = at
  }

  block(params: Value[], build: () => Value[]): Block {
    const [outer, at] = [this.#steps, this.at]
    const steps = (this.#steps = [])
    const yields = build()
    this.#steps = outer
    this.at = at
    return { params, steps, yields }
  }

  /** Adds a block's steps here, as they are. */
  splice(block: Block): Value[] {
    for (const step of block.steps) this.#steps.push(step)
    return block.yields
  }

  step(action: Action, args: Value[], results: Value[], blocks: Block[] = []): Value[] {
    this.#steps.push({ ...action, args, results, blocks, at: this.at })
    return results
  }

  value(action: Action, args: Value[], type: Type = 'number'): Value {
    return this.step(action, args, [{ type }])[0]
  }

  op(op: Op, ...args: Value[]): Value {
    return this.operation(op, args, false)
  }

  operation(op: Op, args: Value[], written: boolean): Value {
    const simpler = this.#simplify(op, args)
    if (simpler) return simpler
    const result = this.value({ kind: 'op', op, written }, args, booleanOps.has(op) ? 'boolean' : 'number')
    result.origin = this.#steps.at(-1) as OpStep
    return result
  }

  #simplify(op: Op, [a, b = a]: Value[]): Value | undefined {
    if (a.literal !== undefined && b.literal !== undefined) {
      const folded = folds[op]?.(a.literal, b.literal)
      if (folded !== undefined) return typeof folded === 'boolean' ? truth(folded) : literal(folded)
    }
    if (op === 'one' && b.literal === 0) return asBoolean(a)
    // As in `n % 2 == 0`, where the sign cannot matter.
    if ((op === 'oeq' || op === 'une') && b.literal === 0 && a.origin?.op === 'copysign')
      return this.op(op, a.origin.args[0], b)
    if (op === 'not' && a.origin?.op === 'not') return a.origin.args[0]
    if (op === 'and' || op === 'or') {
      const [known, other] = a.literal === undefined ? [b, a] : [a, b]
      if (known.literal !== undefined) return known.literal === Number(op === 'and') ? other : known
    }
    return undefined
  }

  /** Whether a number is neither zero nor NaN. */
  test(value: Value): Value {
    return this.op('one', value, literal(0))
  }

  all(conditions: Value[]): Value {
    return conditions.reduce((a, b) => this.op('and', a, b), truth(true))
  }

  choose(condition: Value, whenTrue: () => Value, whenFalse: () => Value): Value {
    const blocks = [whenTrue, whenFalse].map((build) => this.block([], () => [build()]))
    return this.branch(condition, blocks[0], blocks[1])[0]
  }

  branch(condition: Value, whenTrue: Block, whenFalse: Block): Value[] {
    if (condition.literal !== undefined) return this.splice(condition.literal ? whenTrue : whenFalse)
    const blocks: Block[] = [whenTrue, whenFalse].map(({ steps }) => ({ params: [], steps, yields: [] }))
    const results: Value[] = []
    const join = (a: Value, b: Value): (() => Value) => {
      if (a === b || (a.ignored && b.ignored)) return () => a
      // An array stays a parameter where it can, so that it is the same in every lane.
      const [kept, other] = a.ignored ? [b, a] : [a, b]
      if (other.ignored && (kept.literal !== undefined || (isArray(kept.type) && kept.name))) return () => kept
      if (a.type === 'boolean' && a.literal !== undefined && b.literal !== undefined) {
        return () => (a.literal === b.literal ? a : a.literal ? condition : this.op('not', condition))
      }
      const [bitA, bitB] = [asBoolean(a), asBoolean(b)]
      if (bitA && bitB) {
        const bit = join(bitA, bitB)
        return () => this.op('number', bit())
      }
      const result: Value = { type: a.type }
      blocks[0].yields.push(a)
      blocks[1].yields.push(b)
      results.push(result)
      return () => result
    }
    const joined = whenTrue.yields.map((a, index) => join(a, whenFalse.yields[index]))
    if (results.length || blocks.some(({ steps }) => steps.length)) {
      this.step({ kind: 'if' }, [condition], results, blocks)
    }
    return joined.map((finish) => finish())
  }

  /** `head` gives whether to go on, then the loop's results; `body` gives the next carried values. */
  loop(
    initial: Value[],
    head: (carried: Value[], pass: Value) => Value[],
    body: (carried: Value[], pass: Value) => Value[],
    brief = false,
  ): Value[] {
    const pass: Value = { type: 'pass' }
    const carried = initial.map(fresh)
    const blocks = [
      this.block([pass, ...carried], () => head(carried, pass)),
      this.block([], () => body(carried, pass)),
    ]
    return this.step({ kind: 'loop', brief }, initial, blocks[0].yields.slice(1).map(fresh), blocks)
  }
}

/** Copies steps through a builder, with values replaced. Inlining and loop versions are made this way. */
export class Copier {
  readonly builder: Builder
  readonly #rewrite: Rewrite | undefined
  readonly #copies: Map<Value, Value>

  constructor(builder: Builder, rewrite?: Rewrite, copies = new Map<Value, Value>()) {
    this.builder = builder
    this.#rewrite = rewrite
    this.#copies = copies
  }

  /** A copier that goes on from this one's values with another rewrite. */
  with(rewrite?: Rewrite): Copier {
    return new Copier(this.builder, rewrite, this.#copies)
  }

  of(value: Value): Value {
    return this.#copies.get(value) ?? value
  }

  /** Copies a block's steps to the builder's place, and gives what it yields. */
  inline(block: Block, args: Value[]): Value[] {
    block.params.forEach((param, index) => this.#copies.set(param, args[index]))
    for (const step of block.steps) {
      this.builder.at = step.at
      const stepArgs = step.args.map((arg) => this.of(arg))
      const results = this.#rewrite?.(step, stepArgs, this) ?? this.#step(step, stepArgs)
      step.results.forEach((result, index) => {
        if (results[index].type === 'number') results[index].name ??= result.name
        this.#copies.set(result, results[index])
      })
    }
    return block.yields.map((value) => this.of(value))
  }

  block(block: Block): Block {
    const params = block.params.map(fresh)
    return this.builder.block(params, () => this.inline(block, params))
  }

  #step(step: Step, args: Value[]): Value[] {
    const { builder } = this
    if (step.kind === 'op') return [builder.operation(step.op, args, step.written ?? false)]
    const blocks = step.blocks.map((block) => this.block(block))
    if (step.kind === 'if') return builder.branch(args[0], blocks[0], blocks[1])
    return builder.step(step, args, step.results.map(fresh), blocks)
  }
}
