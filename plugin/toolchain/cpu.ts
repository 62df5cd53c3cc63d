import { readFileSync } from 'node:fs'
import type { Machine } from '../compiler/codegen/job.ts'

export type Level = Machine['level']

let hasAvx2: boolean | undefined

/** The copies of the code that a build carries. */
export function levelsFor(output: 'native' | 'wasm', development: boolean): Level[] {
  if (output === 'wasm' || process.arch !== 'x64' || process.platform !== 'linux') return ['baseline']
  if (!development) return ['avx2', 'baseline']
  hasAvx2 ??= /^flags(?=.*\bavx2\b)(?=.*\bfma\b)(?=.*\bbmi2\b)/m.test(readFileSync('/proc/cpuinfo', 'latin1'))
  return [hasAvx2 && process.env.KAL_CPU !== 'baseline' ? 'avx2' : 'baseline']
}
