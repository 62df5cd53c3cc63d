// Turns `for i in a..b` and `sum i in a..b` into loops. The general form checks every index. Where it pays,
// a fast form runs first, if a test before it shows that no index can fail: so errors come at the same place.
import { Builder, Copier } from '../analysis/builder.ts'
import type { Rewrite } from '../analysis/builder.ts'
import { canFail, factsOf } from '../analysis/facts.ts'
import { groupSize, literal, stepsIn } from '../analysis/ssa.ts'
import type { Block, Routine, Step, StepOf, Value } from '../analysis/ssa.ts'
import { Strides } from './strides.ts'
import type { Line } from './strides.ts'

/** Shorter loops are over before the test would pay. */
const shortestFastLoop = 6
const largestFastBody = 600

/** Whether these steps may run across lanes; `plan.ts` knows. */
type LaneTest = (steps: Step[]) => boolean

const generalOnly: Rewrite = (step, args, copier) => (step.kind === 'range' ? general(step, args, copier) : undefined)

/** Without `fitsLanes`, only the general form is made. */
export function expandRanges(routine: Routine, fitsLanes?: LaneTest): Block {
  if (!stepsIn(routine.body).some(({ kind }) => kind === 'range')) return routine.body
  const rewrite: Rewrite = fitsLanes
    ? (step, args, copier) => (step.kind === 'range' ? versioned(step, args, copier, fitsLanes) : undefined)
    : generalOnly
  return new Copier(new Builder(routine.span), rewrite).block(routine.body)
}

/** `start + count`, but the first of `-0..1` stays -0. */
function counterAt(b: Builder, start: Value, count: Value): Value {
  if (start.literal === undefined || Object.is(start.literal, -0))
    return b.op('sub', start, b.op('sub', literal(0), count))
  return start.literal === 0 ? count : b.op('add', start, count)
}

function general(
  { sums, blocks: [body] }: StepOf<'range'>,
  [start, end, ...initial]: Value[],
  copier: Copier,
): Value[] {
  const b = copier.builder
  const isInRange = (count: Value): Value => b.op('olt', b.op('add', start, count), end)
  const nothing = (): Block => b.block([], () => [])
  const hasGroups = sums && isInRange(literal(groupSize - 1))
  const partials = hasGroups && b.value({ kind: 'partials', action: 'new' }, [], 'partials')
  if (hasGroups && partials) {
    const clear = b.block([], () => b.step({ kind: 'partials', action: 'clear' }, [partials], []))
    b.branch(hasGroups, clear, nothing())
  }
  let counter = start
  const [rest, ...final] = b.loop(
    [literal(0), ...initial],
    (carried, pass) => {
      counter = counterAt(b, start, b.op('count', pass))
      return [b.op('olt', counter, end), ...carried]
    },
    ([total, ...carried], pass) => {
      const [term, ...next] = copier.inline(body, [counter, ...carried])
      if (!hasGroups || !partials) return [total, ...next]
      const alone = (): Value => b.op('add', total, term)
      const grouped = (): Value => (b.step({ kind: 'partials', action: 'add' }, [partials, pass, term], []), total)
      return [b.choose(hasGroups, () => b.choose(isInRange(b.op('groupEnd', pass)), grouped, alone), alone), ...next]
    },
  )
  if (!hasGroups || !partials) return [rest, ...final]
  const withGroups = (): Value => b.op('add', b.value({ kind: 'partials', action: 'total' }, [partials]), rest)
  return [b.choose(hasGroups, withGroups, () => rest), ...final]
}

function versioned(range: StepOf<'range'>, args: Value[], copier: Copier, fitsLanes: LaneTest): Value[] {
  const b = copier.builder
  const [body] = range.blocks
  const [start, end, ...initial] = args
  const steps = stepsIn(body)
  if (steps.length > largestFastBody) return general(range, args, copier)
  const strides = new Strides(body)
  const others = steps.filter((step) => !strides.accesses.has(step))
  const inGroups =
    range.sums && initial.length === 0 && !factsOf(steps).effects && !canFail(factsOf(others)) && fitsLanes(steps)
  const unchecked = !range.sums && strides.accesses.size > 0 && !steps.some(({ kind }) => kind === 'range')
  if (!inGroups && !unchecked) return general(range, args, copier)

  const count = b.op('sub', b.op('ceil', end), start)
  const notTaken = (): Block => b.block([], () => [start, literal(0), ...initial])
  const fast = (lines: Map<Step, Line>): Value[] => {
    const run = (pass: Value, number: Value, carried: Value[]): Value[] =>
      copier.with(uncheckedAccess(lines, pass)).inline(body, [counterAt(b, start, number), ...carried])
    if (inGroups) {
      const done = b.op('mul', b.op('floor', b.op('div', count, literal(groupSize))), literal(groupSize))
      const pass: Value = { type: 'pass' }
      const block = b.block([pass], () => run(pass, b.op('count', pass), []))
      return [b.op('add', start, done), ...b.step({ kind: 'groups' }, [done], [{ type: 'number' }], [block])]
    }
    // A loop that walks through an array ends soon enough, and a check for interruption would keep it scalar.
    const brief = [...lines.values()].some(({ stride }) => stride.literal)
    const final = b.loop(
      initial,
      (carried, pass) => [b.op('passBelow', pass, count), ...carried],
      (carried, pass) => run(pass, b.op('shortCount', pass), carried).slice(1),
      brief,
    )
    return [end, literal(0), ...final]
  }
  const tested = b.block([], () => {
    const { safe, lines } = strides.prove(copier, start, count)
    const fits = inGroups ? safe : b.op('and', safe, b.op('olt', count, literal(2 ** 31)))
    return b.branch(
      fits,
      b.block([], () => fast(lines)),
      notTaken(),
    )
  })
  const isLong = b.op('oge', count, literal(inGroups ? groupSize : shortestFastLoop))
  const [resume, total, ...carried] = b.branch(isLong, tested, notTaken())
  const [rest, ...final] = general(range, [resume, end, ...carried], copier)
  return [range.sums ? b.op('add', total, rest) : rest, ...final]
}

function uncheckedAccess(lines: Map<Step, Line>, pass: Value): Rewrite {
  return (step, args, copier) => {
    const line = lines.get(step)
    if (!line) return generalOnly(step, args, copier)
    const place = [
      args[0],
      line.first,
      line.stride,
      line.stride.literal === 0 ? { ...literal(0), type: pass.type } : pass,
    ]
    if (step.kind === 'load') return [copier.builder.value({ kind: 'read' }, place)]
    return copier.builder.step({ kind: 'write' }, [...place, args[2]], [])
  }
}
