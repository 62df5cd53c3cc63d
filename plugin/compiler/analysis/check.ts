import type { Report } from '../diagnostics/diagnostic.ts'
import { commentAbove } from '../syntax/parser.ts'
import type { ConstantDefinition, Definition, Extern, File, Statement } from '../syntax/tree.ts'
import { findFacts, noFacts } from './facts.ts'
import type { Sources } from './load.ts'
import { Lowering } from './lower.ts'
import type { Surroundings } from './lower.ts'
import { Names } from './names.ts'
import type { LinkedSymbols } from './names.ts'
import { reachedFrom, stepsIn } from './ssa.ts'
import type { Constant, External, Routine, Site } from './ssa.ts'

/**
 * A `script` is run for its top-level values and exports nothing. An `object` leaves externs to the linker.
 * `either` is checked as a module, but may be a script, so its top-level values are not taken for dropped.
 */
export type Purpose = 'module' | 'script' | 'object' | 'either'

export interface Export<Thing> {
  thing: Thing
  comment: string
}

/** A program without errors. Only `check` makes one. */
export interface Program {
  entry: File
  /** All that can run, with callees before their callers. */
  routines: Routine[]
  /** In their order of evaluation. */
  constants: Constant[]
  /** The entry file's top-level expressions. */
  statements: Routine[]
  exportedFunctions: Export<Routine>[]
  exportedConstants: Export<Constant>[]
  sites: Site[]
}

type Owner = Definition | ConstantDefinition | Statement

function get<Key, Thing>(map: Map<Key, Thing>, key: Key): Thing {
  const thing = map.get(key)
  if (thing === undefined) throw new Error('an item was used before it was declared')
  return thing
}

export function check({ files, linked }: Sources, purpose: Purpose, symbols: LinkedSymbols, report: Report): Program {
  const entry = files[files.length - 1]
  const routines = new Map<Owner, Routine>()
  const constants = new Map<ConstantDefinition, Constant>()
  const unprovided = new Map<External, Extern>()
  const namesOf = new Map<File, Names>()
  const sites: Site[] = []
  const owners = (file: File): Owner[] =>
    file.items.filter((item): item is Owner => 'body' in item && (item.kind !== 'expression' || file === entry))

  // Backwards, so that what is exported gets its plain name as its symbol.
  const uses = new Map<string, number>()
  for (const item of files.flatMap(owners).toReversed()) {
    const name = item.kind === 'expression' ? 'top-level' : item.name.text
    const earlier = uses.get(name) ?? 0
    uses.set(name, earlier + 1)
    routines.set(item, {
      name,
      symbol: earlier ? `${name}.${earlier}` : name,
      span: item.span,
      parameters: (item.kind === 'def' && item.parameters) || [],
      body: { params: [], steps: [], yields: [] },
      facts: noFacts(),
    })
  }

  for (const file of files) {
    const imports = file.imports.map((imported) => get(namesOf, imported))
    const names = new Names(file, imports, symbols, report)
    namesOf.set(file, names)
    for (const item of file.items) {
      if (item.kind !== 'const') continue
      constants.set(item, { name: item.name.text, order: constants.size, initialiser: get(routines, item) })
    }
    const around: Surroundings = {
      names,
      report,
      routineOf: (definition) => get(routines, definition),
      constantOf: (definition) => get(constants, definition),
      addSite: (site) => sites.push(site),
      externalOf(extern, provided) {
        const parameters = (extern.parameters ?? []).map(({ kind }) => kind)
        const external: External = { origin: 'linked', name: extern.name.text, parameters }
        if (!provided && purpose !== 'object') unprovided.set(external, extern)
        return external
      },
    }
    for (const item of owners(file)) {
      const routine = get(routines, item)
      routine.body = new Lowering(routine, around).body(item.body)
    }
  }

  const ordered = findFacts([...routines.values()].toReversed())
  const ofKind = (kind: Owner['kind']): Routine[] =>
    owners(entry).flatMap((item) => (item.kind === kind ? [get(routines, item)] : []))
  const statements = ofKind('expression')
  const initialisers = Array.from(constants.values(), ({ initialiser }) => initialiser)
  const reached = reachedFrom([...initialisers, ...statements, ...(purpose === 'script' ? [] : ofKind('def'))])

  for (const [{ name }, constant] of constants) {
    const { effects, latestConstant: needed } = constant.initialiser.facts
    if (effects) report.error(name.span, 'impure_constant', name.text)
    if (needed && needed.order >= constant.order) report.error(name.span, 'constant_order', needed.name)
  }
  const missing = [...reached]
    .flatMap(({ body }) => stepsIn(body))
    .flatMap((step) => (step.kind === 'external' && unprovided.get(step.external)) || [])
  for (const { name } of new Set(missing)) report.error(name.span, 'unresolved_extern', name.text, linked.length > 0)
  report.throwErrors()
  for (const { facts, span } of statements)
    if (purpose === 'module' && !facts.effects) report.warn(span, 'unused_value')

  const names = get(namesOf, entry)
  const exported = <Item extends Definition | ConstantDefinition, Thing>(items: Item[], things: Map<Item, Thing>) =>
    purpose === 'script' ? [] : items.map((item) => ({ thing: get(things, item), comment: commentAbove(item) }))
  const functions = names.functions.last().filter(({ operator }) => !operator)
  return {
    entry,
    routines: ordered.filter((routine) => reached.has(routine)),
    constants: [...constants.values()],
    statements,
    exportedFunctions: exported(functions, routines as Map<Definition, Routine>),
    exportedConstants: exported(names.constants.last(), constants),
    sites,
  }
}

/** What JavaScript can call, in the order of the addon's table. */
export function entriesOf({ exportedFunctions, constants, statements }: Program): Routine[] {
  return [
    ...exportedFunctions.map(({ thing }) => thing),
    ...constants.map(({ initialiser }) => initialiser),
    ...statements,
  ]
}
