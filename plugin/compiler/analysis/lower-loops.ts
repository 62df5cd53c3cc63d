import type { ExpressionOf } from '../syntax/tree.ts'
import type { Lowering } from './lower.ts'
import { fresh, literal } from './ssa.ts'
import type { Value } from './ssa.ts'
import type { Variable } from './variables.ts'

const valuesOf = (variables: Variable[]): Value[] => variables.map(({ value }) => value)

/** The variables whose values go round a loop. */
function carriedBy({ variables }: Lowering, { assigned }: { assigned: Set<string> }): Variable[] {
  return [...assigned].flatMap((name) => variables.find(name) ?? []).filter(({ value }) => value.type === 'number')
}

/** Runs `head`, stops unless it gives true, runs `body`, and repeats. */
function repeat(lowering: Lowering, carried: Variable[], head: () => Value, body: () => void): Value {
  const { builder, variables } = lowering
  const results = builder.loop(
    valuesOf(carried),
    (values) => {
      variables.assignAll(carried, values)
      return [head(), ...valuesOf(carried)]
    },
    () => (body(), valuesOf(carried)),
  )
  variables.assignAll(carried, results)
  return literal(0)
}

export function lowerWhile(lowering: Lowering, node: ExpressionOf<'while'>): Value {
  return repeat(
    lowering,
    carriedBy(lowering, node),
    () => lowering.condition(node.condition),
    () => lowering.lower(node.body, 'dropped'),
  )
}

/** The tutorial's order: body, step, condition, increment. */
export function lowerFor(lowering: Lowering, node: ExpressionOf<'for'>): Value {
  const { builder, variables } = lowering
  const start = lowering.lower(node.start)
  return variables.scoped(() => {
    const counter = variables.declare(node.name.text, 'counter', start)
    let step = literal(1)
    const head = (): Value => {
      lowering.inclusiveLoops++
      lowering.lower(node.body, 'dropped')
      lowering.inclusiveLoops--
      if (node.step) step = lowering.lower(node.step)
      return lowering.condition(node.condition)
    }
    const increment = (): void => variables.assign(counter, builder.op('add', counter.value, step))
    return repeat(lowering, carriedBy(lowering, node), head, increment)
  })
}

export function lowerRange(lowering: Lowering, node: ExpressionOf<'range'>): Value {
  const { builder, variables } = lowering
  const bounds = [lowering.lower(node.start), lowering.lower(node.end)]
  const carried = carriedBy(lowering, node)
  const initial = valuesOf(carried)
  const counter: Value = { type: 'number' }
  const params = initial.map(fresh)
  const body = builder.block([counter, ...params], () =>
    variables.scoped(() => {
      variables.assignAll(carried, params)
      variables.declare(node.name.text, 'range counter', counter)
      const term = lowering.lower(node.body, node.sums ? 'used' : 'dropped')
      return [node.sums ? term : literal(0), ...valuesOf(carried)]
    }),
  )
  const results = body.params.map((): Value => ({ type: 'number' }))
  const [total, ...final] = builder.step({ kind: 'range', sums: node.sums }, [...bounds, ...initial], results, [body])
  variables.assignAll(carried, final)
  return node.sums ? total : literal(0)
}
