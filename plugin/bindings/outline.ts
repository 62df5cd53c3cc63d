import { entriesOf } from '../compiler/analysis/check.ts'
import type { Program } from '../compiler/analysis/check.ts'
import { canFail } from '../compiler/analysis/facts.ts'
import { stepsIn } from '../compiler/analysis/ssa.ts'
import type { Routine } from '../compiler/analysis/ssa.ts'
import type { ParameterKind } from '../compiler/syntax/tree.ts'
import * as Trait from '../runtime/traits.ts'
import type { ModuleSpec } from '../runtime/spec.ts'

/** What the bindings need to know of a program. It is plain data, so that it can be cached. */
export interface Outline {
  spec: ModuleSpec
  /** In the order of the spec's entries. */
  functions: { name: string; comment: string; parameters: { name: string; kind: ParameterKind }[] }[]
  constants: { name: string; comment: string; entry: number }[]
  /** The C library's functions that it calls, and `print` if it prints. */
  needs: string[]
}

function traitsOf({ facts }: Routine, inexact: boolean): number {
  const { effects, writes, loops, overflows } = facts
  const traits = { fails: canFail(facts), effects, writes, unbounded: loops || overflows, inexact }
  return Object.entries(Trait).reduce((all, [name, bit]) => (traits[name as keyof typeof Trait] ? all | bit : all), 0)
}

export function outlineOf(program: Program, fastMath = false): Outline {
  const { exportedFunctions, exportedConstants, constants, sites, routines } = program
  const externals = routines
    .flatMap(({ body }) => stepsIn(body))
    .flatMap((step) => (step.kind === 'external' ? [step.external] : []))
  const parametersOf = (routine: Routine): Outline['functions'][number]['parameters'] =>
    routine.parameters.map(({ name, kind }) => ({ name: name.text, kind }))
  return {
    spec: {
      entries: entriesOf(program).map((routine) => [
        routine.name,
        traitsOf(routine, fastMath),
        ...parametersOf(routine).map(({ name, kind }): [string, ParameterKind] => [name, kind]),
      ]),
      constants: [exportedFunctions.length, constants.length],
      sites: sites.map(({ span: { source, start }, array, inclusiveLoop }) => {
        const { line, column } = source.locate(start)
        const place = `${source.name}:${line}:${column}`
        const hint = `\n  hint: \`for i = 0, i < n in\` includes its bound n; \`for i in 0..len(${array}) { ... }\` stops before it`
        return inclusiveLoop ? [place, array, hint] : [place, array]
      }),
    },
    functions: exportedFunctions.map(({ thing, comment }) => ({
      name: thing.name,
      comment,
      parameters: parametersOf(thing),
    })),
    constants: exportedConstants.map(({ thing, comment }) => ({
      name: thing.name,
      comment,
      entry: exportedFunctions.length + thing.order,
    })),
    needs: [...new Set(externals.map(({ origin, name }) => (origin === 'math' ? name : origin)))],
  }
}
