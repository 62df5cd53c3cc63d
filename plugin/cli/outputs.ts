import { existsSync, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { generatedMark } from '../bindings/comments.ts'
import { writeWhole } from '../toolchain/cache.ts'
import { explained } from '../toolchain/disk.ts'
import { UsageError } from './terminal.ts'

export interface Output {
  /** `-` is standard output. */
  path: string
  data: string | Uint8Array
  isExecutable?: boolean
}

function identity(path: string): string {
  const status = statSync(path, { throwIfNoEntry: false })
  return status ? `${status.dev}:${status.ino}` : resolve(path)
}

/** Called once everything has been built, so that a failed build leaves the old outputs as they were. */
export function writeOutputs(outputs: Output[], inputs: string[]): void {
  try {
    const read = new Set(inputs.map(identity))
    const written = new Set<string>()
    for (const { path } of outputs.filter((output) => output.path !== '-')) {
      if (read.has(identity(path)))
        throw new UsageError(`the output ${path} would overwrite an input`, 'choose another with -o')
      if (written.has(identity(path)))
        throw new UsageError(`two inputs would both be written to ${path}`, 'build them one at a time')
      written.add(identity(path))
    }
    outputs.forEach(write)
  } catch (error) {
    throw explained(error)
  }
}

/** Without `-o`, a name such as `math.js` is only our guess, and may be the user's own file. */
export function refuseToReplaceHandWritten(outputs: Output[]): void {
  for (const { path, data } of outputs) {
    if (typeof data !== 'string' || !existsSync(path) || readFileSync(path, 'utf8').startsWith(generatedMark)) continue
    throw new UsageError(`${path} exists, and was not generated`, 'move it, or say where to write with -o')
  }
}

function write({ path, data, isExecutable }: Output): void {
  if (path === '-') return void process.stdout.write(data)
  const status = statSync(path, { throwIfNoEntry: false })
  // A device or a pipe must not be replaced.
  if (status && !status.isFile()) return writeFileSync(path, data)
  mkdirSync(dirname(path), { recursive: true })
  writeWhole(status ? realpathSync(path) : path, data, isExecutable ? 0o777 : 0o666)
}
