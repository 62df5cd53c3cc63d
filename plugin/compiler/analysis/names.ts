import type { Report } from '../diagnostics/diagnostic.ts'
import type { Span } from '../diagnostics/source.ts'
import type { ConstantDefinition, Definition, Extern, File, Name, Parameter } from '../syntax/tree.ts'
import { builtinConstants, builtins } from './builtins.ts'
import type { Builtin } from './builtins.ts'

export type Callee =
  | { kind: 'defined'; definition: Definition }
  | { kind: 'builtin'; builtin: Builtin }
  | { kind: 'extern'; extern: Extern; provided: boolean }

/** The functions that linked C, C++ and LLVM files define; `unknown` if they have not been compiled. */
export type LinkedSymbols = ReadonlySet<string> | 'unknown'

/** A file's definitions by name, in their order. */
class Table<Item extends Definition | ConstantDefinition | Extern> {
  readonly items = new Map<string, Item[]>()

  add(item: Item): boolean {
    const earlier = this.items.get(item.name.text)
    if (earlier) earlier.push(item)
    else this.items.set(item.name.text, [item])
    return earlier !== undefined
  }

  /** The nearest that starts before `offset`, else the first after it. */
  nearest(name: string, offset: number): Item | undefined {
    const candidates = this.items.get(name)
    return candidates?.findLast(({ span }) => span.start < offset) ?? candidates?.[0]
  }

  last(): Item[] {
    return Array.from(this.items.values(), (items) => items[items.length - 1])
  }
}

const spell = (parameters: Pick<Parameter, 'kind'>[]): string => parameters.map(({ kind }) => kind).join()
const declare = ({ name, kind }: Parameter): string =>
  name.text + (kind === 'number' ? '' : `[${kind === 'f64' ? '' : kind}]`)

/** What a name means at the top level of one file. */
export class Names {
  readonly functions = new Table<Definition>()
  readonly constants = new Table<ConstantDefinition>()
  readonly #externs = new Table<Extern>()
  readonly #file: File
  readonly #imports: Names[]
  readonly #linked: LinkedSymbols
  readonly #report: Report

  constructor(file: File, imports: Names[], linked: LinkedSymbols, report: Report) {
    this.#file = file
    this.#imports = imports
    this.#linked = linked
    this.#report = report
    for (const item of file.items) {
      if (item.kind === 'extern') this.#externs.add(item)
      if (item.kind !== 'def' && item.kind !== 'const') continue
      const { text, span } = item.name
      const isRepeat = item.kind === 'def' ? this.functions.add(item) : this.constants.add(item)
      if (isRepeat) report.warn(span, 'duplicate_definition', text)
      else if (this.functions.items.has(text) && this.constants.items.has(text)) report.error(span, 'name_clash', text)
    }
    for (const item of file.items) if (item.kind === 'extern') this.#checkExtern(item)
  }

  callee(name: Name): Callee | undefined {
    const { text, span } = name
    const definition = this.functions.nearest(text, span.start) ?? this.#imported(name, (names) => names.functions)
    if (definition) return { kind: 'defined', definition }
    const builtin = builtins.get(text)
    const extern = this.#externs.nearest(text, span.start)
    const provided = this.#linked === 'unknown' ? !builtin : this.#linked.has(text)
    if (extern && (provided || !builtin)) return { kind: 'extern', extern, provided }
    return builtin && { kind: 'builtin', builtin }
  }

  /** `from` is the item that the name is used in: a constant's own name means the one before it. */
  constant(name: Name, from: Span): ConstantDefinition | number | undefined {
    return (
      this.constants.nearest(name.text, from.start) ??
      this.#imported(name, (names) => names.constants) ??
      builtinConstants.get(name.text)
    )
  }

  *functionNames(): Iterable<string> {
    for (const names of [this, ...this.#imports]) yield* names.functions.items.keys()
    yield* this.#externs.items.keys()
    yield* builtins.keys()
  }

  *constantNames(): Iterable<string> {
    for (const names of [this, ...this.#imports]) yield* names.constants.items.keys()
    yield* builtinConstants.keys()
  }

  #imported<Item extends Definition | ConstantDefinition>(
    { text, span }: Name,
    tableOf: (names: Names) => Table<Item>,
  ): Item | undefined {
    const suppliers = this.#imports.filter((names) => tableOf(names).items.has(text))
    if (suppliers.length > 1) {
      const files = suppliers.map((names) => names.#file.source.name)
      this.#report.error(span, 'ambiguous_name', text, files)
    }
    return suppliers[0] && tableOf(suppliers[0]).nearest(text, Infinity)
  }

  #checkExtern({ name, parameters = [] }: Extern): void {
    const callee = this.callee(name)
    if (!callee) return
    const actual =
      callee.kind === 'builtin'
        ? callee.builtin.parameters.map((kind, index): Parameter => {
            return { name: { ...name, text: 'xy'[index] }, kind: kind === 'array' ? 'f64' : kind }
          })
        : (callee.kind === 'defined' ? callee.definition : callee.extern).parameters
    if (actual && spell(actual) !== spell(parameters)) {
      this.#report.error(name.span, 'extern_mismatch', name.text, actual.map(declare).join(' '))
    }
  }
}
