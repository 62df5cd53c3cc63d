// What a generated module tells the runtime about itself, and what the runtime asks of an engine.
import type { ParameterKind } from '../compiler/syntax/tree.ts'
import type { Numbers } from './arrays.ts'

/** A function, a constant's initialiser or a top-level expression. */
export type EntrySpec = [name: string, traits: number, ...parameters: [name: string, kind: ParameterKind][]]
/** The hint is for an index just past the end. */
export type SiteSpec = [place: string, array: string, hint?: string]

export interface ModuleSpec {
  /** Functions, then constants, then top-level expressions. */
  entries: EntrySpec[]
  constants: [first: number, count: number]
  sites: SiteSpec[]
}

export interface Routine {
  index: number
  name: string
  traits: number
  names: string[]
  kinds: ParameterKind[]
}

/** The numbers `from`, `from + 1` and so on. */
export interface Counting {
  from: number
}

/** A number for every element, or something with an entry for each; for an array parameter, that array. */
export type Input = number | Counting | Numbers | readonly unknown[]

/** A checked call over `count` elements. */
export interface Job {
  routine: Routine
  inputs: Input[]
  count: number
  out: Numbers
  /** If not 0, `out` gets the total of every so many elements. */
  run: number
  threads: number
}

export type Failure = [code: number, index?: number, length?: number, message?: string]

export interface Task {
  cancel(): void
  /** How many elements are done. */
  progress(): number
}

/** Runs compiled code. Engines report failures; they check no arguments. */
export interface Engine {
  threads: number
  /** Zeroed memory that is about to be filled. */
  allocate(bytes: number): ArrayBuffer
  run(job: Job): Failure | undefined
  /** The job's arrays are typed, and its own. `done` is called once, and never before `start` returns. */
  start(job: Job, done: (failure?: Failure) => void): Task
}
