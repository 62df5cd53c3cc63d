import { existsSync, readFileSync } from 'node:fs'
import { writeWhole } from '../toolchain/cache.ts'

/**
 * Writing over an addon, even with the same bytes, crashes a process that has it loaded.
 * So before a host does, a copy takes the file's place, and the loaded one lives on without a name.
 */
export function makeSafeToOverwrite(path: string): void {
  if (existsSync(path)) writeWhole(path, readFileSync(path))
}
