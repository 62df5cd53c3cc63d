import type { Program } from '../analysis/check.ts'
import { isArray, stepsIn } from '../analysis/ssa.ts'
import type { Block, Routine, Step, Value } from '../analysis/ssa.ts'
import { inlineCalls } from './inline.ts'
import { expandRanges } from './ranges.ts'
import { findVarying } from './uniformity.ts'

/** Past these, vector code costs too much stack and compile time. */
const largestInLanes = 3000
const deepestInLanes = 24

/** A routine's body as it runs across lanes, for one choice of which arguments differ between them. */
export interface Variant {
  routine: Routine
  key: string
  body: Block
  varying: Set<Value>
}

interface Forms {
  scalar: Block
  /** Absent if the routine is called one lane at a time. */
  lanes?: Block
  variants: Map<string, Variant>
}

/** Decides how each routine runs: as scalar code, and where it can, across lanes. */
export class Plan {
  readonly #forms = new Map<Routine, Forms>()

  /** Without `optimise`, routines stay as they were written. */
  constructor(program: Program, optimise: boolean) {
    if (optimise) inlineCalls(program)
    for (const routine of program.routines) {
      const scalar = expandRanges(routine, optimise ? (steps) => this.#gainsFromLanes(steps) : undefined)
      const { effects, recursive, depth } = routine.facts
      const steps = stepsIn(routine.body)
      const fits = !effects && !recursive && depth <= deepestInLanes && steps.length <= largestInLanes
      const inLanes = fits && !steps.some(choosesArray) && !sumsOverArrays(scalar) && this.#gainsFromLanes(steps)
      this.#forms.set(routine, { scalar, lanes: inLanes ? expandRanges(routine) : undefined, variants: new Map() })
    }
  }

  scalar(routine: Routine): Block {
    return this.#forms.get(routine)?.scalar ?? routine.body
  }

  inLanes(routine: Routine): Block | undefined {
    return this.#forms.get(routine)?.lanes
  }

  variant(routine: Routine, varyingArgs: boolean[]): Variant | undefined {
    const forms = this.#forms.get(routine)
    if (!forms?.lanes) return undefined
    const key = varyingArgs.map((varies) => (varies ? 'v' : 'u')).join('')
    const body = forms.lanes
    const sources = body.params.filter((_, index) => varyingArgs[index])
    const variant = forms.variants.get(key) ?? { routine, key, body, varying: this.varying(body, sources) }
    forms.variants.set(key, variant)
    return variant
  }

  varying(body: Block, sources: Value[]): Set<Value> {
    return findVarying(body, sources, (callee, varyingArgs) => {
      if (!varyingArgs.includes(true)) return false
      const variant = this.variant(callee, varyingArgs)
      return !variant || variant.varying.has(variant.body.yields[0])
    })
  }

  /** Lanes gain nothing for steps that do little but call a routine that has none. */
  #gainsFromLanes(steps: Step[]): boolean {
    const scalarCalls = steps.filter((step) => step.kind === 'call' && !this.inLanes(step.callee))
    return scalarCalls.length * 4 < steps.length || steps.length === 0
  }
}

/** Lanes could then hold different arrays. */
function choosesArray({ kind, results }: Step): boolean {
  return kind === 'if' && results.some(({ type }) => isArray(type))
}

/** Such a sum is vectorised along the array, which beats gathering from it for many elements at once. */
function sumsOverArrays(scalar: Block): boolean {
  return stepsIn(scalar).some(
    ({ kind, blocks }) =>
      kind === 'groups' && stepsIn(blocks[0]).some((step) => step.kind === 'read' && step.args[2].literal === 1),
  )
}
