import type { Program } from '../analysis/check.ts'
import { canFail } from '../analysis/facts.ts'
import type { Constant, Routine } from '../analysis/ssa.ts'
import type { Machine, Settings } from './job.ts'
import type { Part } from './partition.ts'
import { isHosted, parameterTypes, pointerBits } from './prelude-host.ts'

/** What an object's own helpers call, whatever the program does. */
const runtimeSymbols = ['abort', 'dprintf', 'fprintf', 'sqrt', 'floor', 'ceil', 'trunc', 'main']

export const quoted = (symbol: string): string =>
  `@"${symbol.replace(/["\\]/g, (character) => `\\${character.charCodeAt(0).toString(16)}`)}"`

/** The names and signatures of a unit's functions. They are declared in text, which alone can carry attributes. */
export class Symbols {
  readonly size: string
  readonly #settings: Settings
  readonly #part: Part
  readonly #prefix: string
  readonly #exported: Set<Routine | Constant>
  readonly #initialisers: Set<Routine>
  readonly #taken: Set<string>

  constructor(program: Program, part: Part, machine: Machine, settings: Settings, externals: Iterable<string>) {
    this.size = `i${pointerBits(machine)}`
    this.#settings = settings
    this.#part = part
    // LLVM would take a user's `sqrt` for the C library's.
    this.#prefix = isHosted(settings) ? `${machine.level}.` : settings.flavour === 'executable' ? 'user.' : ''
    const exports = settings.flavour === 'object' ? [...program.exportedFunctions, ...program.exportedConstants] : []
    this.#exported = new Set(exports.map(({ thing }) => thing))
    this.#initialisers = new Set(program.constants.map(({ initialiser }) => initialiser))
    this.#taken = new Set([...externals, ...runtimeSymbols])
  }

  isExported(thing: Routine | Constant): boolean {
    return this.#exported.has(thing)
  }

  routine(routine: Routine): string {
    if (this.isExported(routine)) return routine.name
    const symbol = this.#prefix + routine.symbol
    if (this.#initialisers.has(routine)) return `${symbol}.value`
    return this.#taken.has(symbol) ? `${symbol}.own` : symbol
  }

  constant(constant: Constant): string {
    return this.isExported(constant) ? constant.name : `${this.#prefix}${constant.initialiser.symbol}.constant`
  }

  entry(routine: Routine): string {
    return `${this.routine(routine)}.entry`
  }

  kernel(routine: Routine): string {
    return `${this.routine(routine)}.kernel`
  }

  /** The context carries the stack's limit, and the way out of a call that fails. */
  takesContext({ facts }: Routine): boolean {
    return isHosted(this.#settings) && (facts.loops || canFail(facts))
  }

  declareRoutine(routine: Routine, isDefined: boolean): string {
    const parameters = routine.parameters.flatMap(({ name, kind }) =>
      parameterTypes(kind, this.size).map((type, index) => `${type} %"${name.text}${index ? '.length' : ''}"`),
    )
    if (this.takesContext(routine)) parameters.unshift('i8* %.context')
    const attributes = [routine.facts.effects || this.#settings.debugRoot ? 'uwtable' : 'nounwind']
    if (this.isExported(routine)) attributes.push('nobuiltin')
    // Tail calls would turn endless recursion into an endless loop, past the stack check.
    if (routine.facts.recursive) attributes.push('"disable-tail-calls"="true"')
    if (routine.facts.checksStack && isHosted(this.#settings)) attributes.push('noinline')
    const isShared = this.#part.shared?.has(routine) || this.isExported(routine)
    const head = `double ${quoted(this.routine(routine))}(${parameters.join(', ')}) ${attributes.join(' ')}`
    return this.#declare(head, routine, 'f', isDefined, isShared)
  }

  declareEntry(routine: Routine, isDefined: boolean): string {
    const head = `double ${quoted(this.entry(routine))}(i8* %context, i8* %operands, ${this.size} %element)`
    return this.#declare(head, routine, 'e', isDefined, this.#part.shared !== undefined)
  }

  declareKernel(routine: Routine, isDefined: boolean): string {
    const parameters = `i8* %context, i8* noalias readonly %operands, double* %out, ${this.size} %count`
    // Only with a frame pointer does LLVM align the slots that it spills vectors to.
    const head = `${this.size} ${quoted(this.kernel(routine))}(${parameters}) nounwind "frame-pointer"="all"`
    return this.#declare(head, routine, 'k', isDefined, this.#part.shared !== undefined || !isHosted(this.#settings))
  }

  /** A definition has a stand-in body, since a declaration cannot be internal. */
  #declare(head: string, routine: Routine, role: string, isDefined: boolean, isShared: boolean): string {
    if (!isDefined) return `declare hidden ${head}`
    const index = this.#part.entries.get(routine)
    const linkage = !isShared ? 'internal' : isHosted(this.#settings) ? 'hidden' : ''
    const isExport = this.#settings.flavour === 'wasm' && index !== undefined
    return `define ${isExport ? `${head} "wasm-export-name"="${role}${index}"` : `${linkage} ${head}`} { unreachable }`
  }
}
