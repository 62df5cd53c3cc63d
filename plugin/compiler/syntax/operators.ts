import type { Cursor } from './cursor.ts'
import type { BuiltinBinary, BuiltinUnary, Definition, File } from './tree.ts'

export const assignmentPrecedence = 2
export const defaultPrecedence = 30

const precedences: Partial<Record<string, number>> = {
  ':': 1,
  '=': assignmentPrecedence,
  '||': 5,
  '&&': 6,
  '==': 9,
  '!=': 9,
  '<': 10,
  '>': 10,
  '<=': 10,
  '>=': 10,
  '+': 20,
  '-': 20,
  '*': 40,
  '/': 40,
  '%': 40,
} satisfies Record<BuiltinBinary | '=', number>

export interface BinaryOperator {
  meaning: BuiltinBinary | '=' | Definition
  precedence: number
  /** How many symbols spell it. */
  length: number
}

/** The operators in force at the parser's place in a file. */
export class Operators {
  readonly #own = new Map<string, Definition>()
  readonly #imported = new Map<string, Map<File, Definition>>()
  readonly #cursor: Cursor

  constructor(cursor: Cursor) {
    this.#cursor = cursor
  }

  define(definition: Definition): void {
    this.#own.set(definition.name.text, definition)
  }

  import(file: File): void {
    for (const item of file.items) {
      if (item.kind !== 'def' || !item.operator) continue
      const suppliers = this.#imported.get(item.name.text) ?? new Map<File, Definition>()
      this.#imported.set(item.name.text, suppliers.set(file, item))
    }
  }

  /** The unary operator at the cursor, if there is one. */
  unary(): BuiltinUnary | Definition | undefined {
    const { kind, text } = this.#cursor.token
    if (kind !== 'operator') return undefined
    return this.#defined(`unary${text}`) ?? (text === '-' || text === '!' ? text : undefined)
  }

  /** The binary operator at the cursor, if there is one. */
  binary(): BinaryOperator | undefined {
    const { kind, text, source, start } = this.#cursor.token
    if (kind !== 'operator') return undefined
    const pair = source.text.slice(start, start + 2)
    const joined = pair.length === 2 && pair in precedences && !this.#defined(`unary${pair[1]}`)
    const definition = joined ? undefined : this.#defined(`binary${text}`)
    if (definition?.operator) return { meaning: definition, precedence: definition.operator.precedence, length: 1 }
    const symbol = joined ? pair : text
    const precedence = precedences[symbol]
    if (precedence === undefined) return undefined
    return { meaning: symbol as BuiltinBinary | '=', precedence, length: symbol.length }
  }

  #defined(name: string): Definition | undefined {
    const own = this.#own.get(name)
    const suppliers = this.#imported.get(name)
    if (own || !suppliers) return own
    if (suppliers.size > 1) {
      const files = Array.from(suppliers.keys(), (file) => file.source.name)
      this.#cursor.fail(this.#cursor.token, 'ambiguous_name', this.#cursor.token.text, files)
    }
    return suppliers.values().next().value
  }
}
