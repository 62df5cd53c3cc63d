// The checked form of a function: values assigned once, inside structured branches and loops.
// It keeps the structure that LLVM's IR has lost, which is what running it under a mask needs.
import type { Span } from '../diagnostics/source.ts'
import type { Parameter, ParameterKind } from '../syntax/tree.ts'

/** A `pass` counts a loop's passes, in an integer. `partials` are the interleaved totals of a `sum`. */
export type Type = ParameterKind | 'boolean' | 'pass' | 'partials'

export interface Value {
  type: Type
  name?: string
  /** Known now. Booleans are 0 and 1. */
  literal?: number
  /** A placeholder that nothing reads, so it may be taken to equal anything. */
  ignored?: true
  origin?: OpStep
}

export type Arithmetic = 'add' | 'sub' | 'mul' | 'div'
/** Named as in LLVM: `o` is false on NaN, `u` is true. */
export type Comparison = 'oeq' | 'one' | 'ogt' | 'oge' | 'olt' | 'ole' | 'ult' | 'une'
export type Exact = 'sqrt' | 'floor' | 'ceil' | 'trunc' | 'fabs' | 'copysign' | 'min' | 'random'
export type Op =
  | Arithmetic
  | Comparison
  | Exact
  | 'neg'
  | 'and'
  | 'or'
  | 'not'
  /** A boolean as 0 or 1. */
  | 'number'
  | 'length'
  /** A pass as a number; `shortCount` when it is known to fit 31 bits. */
  | 'count'
  | 'shortCount'
  /** (pass, whole number) */
  | 'passBelow'
  /** The number of the last pass in this pass's group of a `sum`. */
  | 'groupEnd'

/** A function outside the program: the C library's, the host's printing, or linked code. */
export interface External {
  origin: 'math' | 'print' | 'linked'
  name: string
  parameters: ParameterKind[]
}

/** A place where an index can be out of range. */
export interface Site {
  array: string
  span: Span
  /** Inside a tutorial `for`, whose bound is the usual cause. */
  inclusiveLoop: boolean
}

export type Action =
  /** `written` marks the user's own arithmetic, which alone `fastMath` may rearrange. */
  | { kind: 'op'; op: Op; written?: boolean }
  | { kind: 'call'; callee: Routine }
  | { kind: 'external'; external: External }
  | { kind: 'constant'; constant: Constant }
  /** (array, index), and the value for a store */
  | { kind: 'load' | 'store'; site: Site }
  /** (array, first, stride, pass), and the value for a write: an element that is known to exist */
  | { kind: 'read' | 'write' }
  /** Blocks: then, else. */
  | { kind: 'if' }
  /**
   * Arguments: the first carried values. Blocks: a head (pass, ...carried) that yields whether to go on and
   * the results if not, and a body that yields the next carried values. A `brief` loop need not be interruptible.
   * One that `restarts` a routine is that routine's whole body, made of its tail calls.
   */
  | { kind: 'loop'; brief?: boolean; restarts?: Routine }
  /** (start, end, ...carried). The block takes (counter, ...carried) and yields (term, ...carried). */
  | { kind: 'range'; sums: boolean }
  /** (count): the total of the block over that many passes, a whole group at a time. */
  | { kind: 'groups' }
  | { kind: 'partials'; action: 'new' | 'clear' | 'add' | 'total' }

export type Step = Action & { args: Value[]; results: Value[]; blocks: Block[]; at: Span }
export type StepOf<Kind extends Step['kind']> = Step & { kind: Kind }
export type OpStep = StepOf<'op'>

export interface Block {
  params: Value[]
  steps: Step[]
  yields: Value[]
}

/** What a routine can do, through its callees too. */
export interface Facts {
  /** Prints, writes to an array or calls linked code. */
  effects: boolean
  writes: boolean
  indexes: boolean
  loops: boolean
  /** Part of a call cycle itself. */
  recursive: boolean
  checksStack: boolean
  overflows: boolean
  /** The longest chain of calls below it. */
  depth: number
  latestConstant?: Constant
}

export interface Routine {
  name: string
  /** Unique in the program. */
  symbol: string
  span: Span
  parameters: Parameter[]
  body: Block
  facts: Facts
}

export interface Constant {
  name: string
  /** Its place in the order of evaluation. */
  order: number
  initialiser: Routine
  literal?: number
}

/** A `sum` adds its terms in whole groups of this many into as many partial totals. */
export const groupSize = 16

export const literal = (value: number): Value => ({ type: 'number', literal: value })
export const truth = (value: boolean): Value => ({ type: 'boolean', literal: Number(value) })
export const ignored = (type: Type): Value => ({ type, ignored: true })
export const fresh = ({ type, name }: Pick<Value, 'type' | 'name'>): Value => ({ type, name })

export function isArray(type: Type): boolean {
  return type === 'f64' || type === 'f32' || type === 'i32' || type === 'u8'
}

/** Every step at any depth, outer ones first. */
export function stepsIn(block: Block, found: Step[] = []): Step[] {
  for (const step of block.steps) {
    found.push(step)
    for (const inner of step.blocks) stepsIn(inner, found)
  }
  return found
}

export function calleesOf(routine: Routine): Routine[] {
  return stepsIn(routine.body).flatMap((step) => (step.kind === 'call' ? [step.callee] : []))
}

/** The routines in `roots`, and all that they can call. */
export function reachedFrom(roots: Iterable<Routine>): Set<Routine> {
  const reached = new Set(roots)
  for (const routine of reached) for (const callee of calleesOf(routine)) reached.add(callee)
  return reached
}
