// The messages between the build and the compiler's child process. Nothing here loads LLVM.
import type { Purpose } from '../analysis/check.ts'

export interface Machine {
  triple: string
  dataLayout: string
  /** Names the copy of the code, where an addon has one for each CPU level. */
  level: 'baseline' | 'avx2'
}

export interface Settings {
  /** An `object` has plain C symbols; an `executable` is one with a `main` that prints the top-level values. */
  flavour: 'addon' | 'wasm' | 'object' | 'executable'
  optimise: boolean
  fastMath: boolean
  /** The folder that line tables are relative to, if there are any. */
  debugRoot?: string
  kernels: boolean
}

export interface Job {
  entry: string
  root: string
  /** The files as the build read them, so that both processes see one program. */
  identities: [written: string, path: string][]
  texts: [path: string, text: string][]
  purpose: Purpose
  /** What linked files define, if they have been compiled. */
  symbols?: string[]
  settings: Settings
  machines: Machine[]
}

/** One LLVM module. A large program has several for each machine, which compile side by side. */
export interface Unit {
  machine: number
  isOneOfSeveral: boolean
  /** It has no arrays, ranges or recursion, and no `fastMath`. */
  isPlain: boolean
  /** It has a function of thousands of steps, such as a generated formula. */
  isHuge: boolean
  ir: string
}

export type Reply = { unit: Unit } | { done: true; residentBytes: number } | { error: string }
