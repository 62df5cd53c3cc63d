import type { BuiltinBinary } from '../syntax/tree.ts'
import type { Builder } from './builder.ts'
import { literal } from './ssa.ts'
import type { Comparison, Exact, External, Value } from './ssa.ts'

export interface Builtin {
  parameters: ('number' | 'array')[]
  apply: (builder: Builder, args: Value[]) => Value
}

export const builtinConstants = new Map([
  ['pi', Math.PI],
  ['inf', Infinity],
  ['nan', NaN],
])

const numeric = (arity: number, apply: Builtin['apply']): Builtin => ({
  parameters: Array.from({ length: arity }, () => 'number'),
  apply,
})

const exact = (op: Exact, arity: number): Builtin => numeric(arity, (builder, args) => builder.op(op, ...args))

function outside(origin: External['origin'], name: string, arity: number): Builtin {
  const external: External = { origin, name, parameters: Array.from({ length: arity }, () => 'number') }
  return numeric(arity, (builder, args) => builder.value({ kind: 'external', external }, args))
}

const libraryRemainder = outside('math', 'fmod', 2)
const isNotANumber = (b: Builder, x: Value): Value => b.op('une', x, x)
const min = (b: Builder, [x, y]: Value[]): Value => b.op('min', x, y)
const max = (b: Builder, [x, y]: Value[]): Value => b.op('neg', b.op('min', b.op('neg', x), b.op('neg', y)))
export const isWhole = (b: Builder, x: Value): Value => b.op('oeq', b.op('trunc', x), x)

/** C's `fmin` and `fmax` pass over a NaN. */
const skippingNaN = (pick: Builtin['apply']): Builtin =>
  numeric(2, (b, [x, y]) => {
    const or = (first: Value, second: Value): Value =>
      b.choose(
        isNotANumber(b, first),
        () => second,
        () => first,
      )
    return pick(b, [or(x, y), or(y, x)])
  })

/** `fmod` is slow and scalar, and a division is exact for whole numbers and for powers of two. */
function remainder(b: Builder, [x, y]: Value[]): Value {
  const divide = (): Value => b.op('copysign', b.op('sub', x, b.op('mul', b.op('trunc', b.op('div', x, y)), y)), x)
  const divisor = Math.abs(y.literal ?? 0)
  if (divisor >= 1 && divisor < Infinity && 2 ** Math.round(Math.log2(divisor)) === divisor) return divide()
  const isExact = [x, y].flatMap((v) => [isWhole(b, v), b.op('olt', b.op('fabs', v), literal(2 ** 53))])
  return b.choose(b.all(isExact), divide, () => libraryRemainder.apply(b, [x, y]))
}

const fromC = (arity: number, names: string): [string, Builtin][] =>
  names.split(' ').map((name) => [name, outside('math', name, arity)])

export const builtins = new Map<string, Builtin>([
  ...fromC(1, 'cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan'),
  ...fromC(1, 'sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma'),
  ...fromC(2, 'pow hypot atan2'),
  ['sqrt', exact('sqrt', 1)],
  ['floor', exact('floor', 1)],
  ['ceil', exact('ceil', 1)],
  ['trunc', exact('trunc', 1)],
  ['fabs', exact('fabs', 1)],
  ['abs', exact('fabs', 1)],
  ['random', exact('random', 2)],
  // Adding the double just below one half rounds halves away from zero, and nothing else too far.
  ['round', numeric(1, (b, [x]) => b.op('trunc', b.op('add', x, b.op('copysign', literal(0.5 - 2 ** -54), x))))],
  [
    'copysign',
    // A NaN's sign depends on what made it, so it counts as positive.
    numeric(2, (b, [x, y]) =>
      b.choose(
        isNotANumber(b, y),
        () => b.op('fabs', x),
        () => b.op('copysign', x, y),
      ),
    ),
  ],
  ['fmod', numeric(2, remainder)],
  ['min', numeric(2, min)],
  ['max', numeric(2, max)],
  ['fmin', skippingNaN(min)],
  ['fmax', skippingNaN(max)],
  ['len', { parameters: ['array'], apply: (b, [array]) => b.op('length', array) }],
  ['putchard', outside('print', 'putchard', 1)],
  ['printd', outside('print', 'printd', 1)],
])

const arithmetic = { '+': 'add', '-': 'sub', '*': 'mul', '/': 'div' } as const
const comparisons = { '==': 'oeq', '!=': 'une', '<': 'ult', '>': 'ogt', '<=': 'ole', '>=': 'oge' } as const

/** The operators that evaluate both operands and use both. */
export function applyOperator(b: Builder, operator: Exclude<BuiltinBinary, ':' | '&&' | '||'>, args: Value[]): Value {
  if (operator === '%') return remainder(b, args)
  if (operator in arithmetic) return b.operation(arithmetic[operator as keyof typeof arithmetic], args, true)
  const comparison: Comparison = comparisons[operator as keyof typeof comparisons]
  return b.op('number', b.op(comparison, ...args))
}
