import { calleesOf, isArray, stepsIn } from './ssa.ts'
import type { Constant, Facts, Routine, Step } from './ssa.ts'

/** A chain of calls with no cycle can be long too, so every so many levels one checks the stack. */
const levelsBetweenChecks = 64

export const noFacts = (): Facts => ({
  effects: false,
  writes: false,
  indexes: false,
  loops: false,
  recursive: false,
  checksStack: false,
  overflows: false,
  depth: 0,
})

export const canFail = ({ indexes, overflows }: Facts): boolean => indexes || overflows

function later(a?: Constant, b?: Constant): Constant | undefined {
  return a && b && b.order > a.order ? b : (a ?? b)
}

/** What some steps do, given the facts of their callees. */
export function factsOf(steps: Step[]): Facts {
  const facts = noFacts()
  for (const step of steps) {
    if (step.kind === 'call') {
      const callee = step.callee.facts
      for (const key of ['effects', 'writes', 'indexes', 'loops', 'overflows'] as const) facts[key] ||= callee[key]
      facts.depth = Math.max(facts.depth, callee.depth + 1)
      facts.latestConstant = later(facts.latestConstant, callee.latestConstant)
    } else if (step.kind === 'external') {
      facts.effects ||= step.external.origin !== 'math'
      facts.writes ||= step.external.parameters.some(isArray)
    } else if (step.kind === 'constant') {
      facts.latestConstant = later(facts.latestConstant, step.constant)
    }
    if (step.kind === 'store' || step.kind === 'write') facts.effects = facts.writes = true
    if (step.kind === 'store' || step.kind === 'load') facts.indexes = true
    if (step.kind === 'loop' || step.kind === 'range' || step.kind === 'groups') facts.loops = true
  }
  return facts
}

/** Sets every routine's facts, and gives the routines with callees before their callers. */
export function findFacts(routines: Routine[]): Routine[] {
  return cycles(routines).flatMap((members) => {
    const facts = factsOf(members.flatMap(({ body }) => stepsIn(body)))
    facts.recursive = members.length > 1 || calleesOf(members[0]).includes(members[0])
    facts.checksStack = facts.recursive || (facts.depth + 1) % levelsBetweenChecks === 0
    facts.overflows ||= facts.checksStack
    for (const member of members) member.facts = facts
    return members
  })
}

/** Tarjan's strongly connected components, with a stack of its own since call chains can be very long. */
function cycles(routines: Routine[]): Routine[][] {
  const found: Routine[][] = []
  const open: Routine[] = []
  /** A routine's place in `open`, or Infinity once its component is found. */
  const places = new Map<Routine, number>()
  const path: { place: number; lowest: number; callees: Routine[] }[] = []
  const enter = (routine: Routine): void => {
    const place = open.push(routine) - 1
    places.set(routine, place)
    path.push({ place, lowest: place, callees: calleesOf(routine) })
  }
  for (const root of routines) {
    if (!places.has(root)) enter(root)
    for (let visit; (visit = path.at(-1));) {
      const callee = visit.callees.pop()
      if (callee) {
        const place = places.get(callee)
        if (place === undefined) enter(callee)
        else visit.lowest = Math.min(visit.lowest, place)
        continue
      }
      path.pop()
      if (visit.lowest < visit.place) {
        const caller = path[path.length - 1]
        caller.lowest = Math.min(caller.lowest, visit.lowest)
      } else {
        const members = open.splice(visit.place)
        for (const member of members) places.set(member, Infinity)
        found.push(members)
      }
    }
  }
  return found
}
