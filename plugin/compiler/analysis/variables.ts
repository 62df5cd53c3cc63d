import type { Value } from './ssa.ts'

export interface Variable {
  name: string
  role: 'parameter' | 'var' | 'counter' | 'range counter'
  /** Its value at the place being lowered. */
  value: Value
  order: number
}

/** The variables in scope, and the values that assignments have given them so far. */
export class Variables {
  readonly #visible = new Map<string, Variable[]>()
  readonly #declared: Variable[] = []
  readonly #assignments: [Variable, Value][] = []
  #count = 0

  find(name: string): Variable | undefined {
    return this.#visible.get(name)?.at(-1)
  }

  names(): string[] {
    return this.#declared.map(({ name }) => name)
  }

  /** A variable that no name reaches. */
  hidden(value: Value): Variable {
    return { name: '', role: 'var', value, order: this.#count++ }
  }

  declare(name: string, role: Variable['role'], value: Value): Variable {
    const variable = { ...this.hidden(value), name, role }
    value.name ??= name
    const shadowed = this.#visible.get(name)
    if (shadowed) shadowed.push(variable)
    else this.#visible.set(name, [variable])
    this.#declared.push(variable)
    return variable
  }

  assign(variable: Variable, value: Value): void {
    this.#assignments.push([variable, variable.value])
    if (variable.name) value.name ??= variable.name
    variable.value = value
  }

  assignAll(variables: Variable[], values: Value[]): void {
    variables.forEach((variable, index) => this.assign(variable, values[index]))
  }

  /** What `run` declares goes out of scope after it. */
  scoped<Result>(run: () => Result): Result {
    const mark = this.#declared.length
    const result = run()
    for (const { name } of this.#declared.splice(mark)) this.#visible.get(name)?.pop()
    return result
  }

  /** Runs `run`, takes back its assignments, and gives the values that it left in earlier variables. */
  tentatively(run: () => void): Map<Variable, Value> {
    const [mark, count] = [this.#assignments.length, this.#count]
    run()
    const changed = new Map<Variable, Value>()
    for (const [variable, before] of this.#assignments.splice(mark).toReversed()) {
      if (variable.order < count && !changed.has(variable)) changed.set(variable, variable.value)
      variable.value = before
    }
    return changed
  }
}
