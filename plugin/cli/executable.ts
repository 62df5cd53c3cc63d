import { spawnSync } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { constants } from 'node:os'
import { packageFile } from '../package.ts'
import { inScratchFolder } from '../toolchain/cache.ts'
import { definedFunctions } from '../toolchain/linked.ts'
import { resolveTarget } from '../toolchain/targets.ts'
import type { Code, Input } from './arguments.ts'
import { Driver, isKal } from './driver.ts'

/** If no other input has a `main`, the first `.kal` file's top-level expressions are the program. */
export async function buildExecutable(driver: Driver, inputs: Input[]): Promise<Buffer> {
  const objects = await Promise.all(inputs.filter((input) => !isKal(input)).map((input) => driver.object(input)))
  let hasMain = objects.length > 0 && (await definedFunctions(objects)).includes('main')
  for (const input of inputs.filter(isKal)) {
    objects.push(await driver.object(input, !hasMain))
    if (!hasMain) objects.push(await driver.object({ file: packageFile('native/print-value.cc') }))
    hasMain = true
  }
  if (!hasMain) throw new Error('no input defines `main`')
  return driver.link(objects, '-lm')
}

/** Runs a program in LLVM's text, and gives its exit status. */
export function runLlvmProgram({ file, source }: Input, code: Code): Promise<number> {
  return inScratchFolder(async (folder) => {
    const driver = new Driver(folder, { ...code, target: await resolveTarget({}) })
    const path = driver.save(await buildExecutable(driver, [{ file: source ? 'stdin.ll' : file, source }]), '')
    chmodSync(path, 0o700)
    const { status, signal, error } = spawnSync(path, { stdio: 'inherit' })
    if (error) throw error
    if (signal) console.error(`${file} was killed by ${signal}`)
    return signal ? 128 + constants.signals[signal] : (status ?? 1)
  })
}
