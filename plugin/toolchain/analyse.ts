// Everything before LLVM: from files to a checked program.
import { check } from '../compiler/analysis/check.ts'
import type { Program, Purpose } from '../compiler/analysis/check.ts'
import { load } from '../compiler/analysis/load.ts'
import type { Sources } from '../compiler/analysis/load.ts'
import type { Job } from '../compiler/codegen/job.ts'
import { Report } from '../compiler/diagnostics/diagnostic.ts'
import type { Diagnostic } from '../compiler/diagnostics/diagnostic.ts'
import type { Disk } from './disk.ts'

export interface Analysis {
  program: Program
  warnings: Diagnostic[]
  /** The same program, for the compiler's process. */
  job: Omit<Job, 'settings' | 'machines'>
}

/** Compiles the C, C++ and LLVM files that a program imports, and gives the functions that they define. */
export type Linker = (sources: Sources, report: Report) => Promise<string[]>

/** Without a linker, imported C, C++ and LLVM files are trusted to provide the externs. */
export async function analyse(disk: Disk, purpose: Purpose, linker?: Linker): Promise<Analysis> {
  const report = new Report()
  const sources = load(disk.entry, disk.root, disk, report)
  const errorsBefore = report.errors.length
  const symbols = sources.linked.length === 0 ? [] : await linker?.(sources, report)
  const areKnown = symbols && report.errors.length === errorsBefore
  const program = check(sources, purpose, areKnown ? new Set(symbols) : 'unknown', report)
  const job = {
    entry: disk.entry,
    root: disk.root,
    identities: [...disk.identities],
    texts: [...disk.texts],
    purpose,
    symbols,
  }
  return { program, warnings: report.warnings, job }
}
