import { crc32 } from 'node:zlib'
import { entriesOf } from '../analysis/check.ts'
import type { Program } from '../analysis/check.ts'
import { calleesOf, reachedFrom, stepsIn } from '../analysis/ssa.ts'
import type { Routine } from '../analysis/ssa.ts'
import type { Plan } from '../passes/plan.ts'

/** The routines that one LLVM module defines. */
export interface Part {
  routines: Routine[]
  /** The first part holds the constants and the table of entries. */
  isFirst: boolean
  /** What JavaScript can call, by its place in the table. */
  entries: Map<Routine, number>
  /** The routines that other parts may call; absent if there are no others. */
  shared?: Set<Routine>
}

const stepsPerPart = { least: 400, most: 1600 }

/** Parts end at routines chosen by name, so that an edit leaves the other parts, and their cached objects, alone. */
export function partition(program: Program, plan: Plan, maySplit: boolean): Part[] {
  const entries = new Map(entriesOf(program).map((routine, index) => [routine, index]))
  const reached = reachedFrom(entries.keys())
  const routines = maySplit ? program.routines.filter((routine) => reached.has(routine)) : program.routines
  const groups: Routine[][] = [[]]
  let size = 0
  for (const routine of routines) {
    const isBoundary = size > stepsPerPart.most || (size > stepsPerPart.least && crc32(routine.symbol) % 16 === 0)
    if (maySplit && isBoundary) {
      groups.push([])
      size = 0
    }
    groups[groups.length - 1].push(routine)
    size += 4 + stepsIn(plan.scalar(routine)).length
  }
  const shared = groups.length > 1 ? new Set(routines.flatMap(calleesOf)) : undefined
  return groups.map((group, index) => ({ routines: group, isFirst: index === 0, entries, shared }))
}
