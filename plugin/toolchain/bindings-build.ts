import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { availableParallelism } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { failure } from '../compiler/diagnostics/diagnostic.ts'
import { nodeFolder } from './addon.ts'
import { attempt, endingOf } from './run.ts'

const bindingsEntry = (): string => createRequire(import.meta.url).resolve('llvm-bindings')

export async function bindingsLoad(): Promise<boolean> {
  return !(await attempt([process.execPath, bindingsEntry()])).ending
}

/** Does what llvm-bindings' install script does, but as a unity build, which takes a third of the time. */
export function buildBindings(llvmCmakeFolder: string): void {
  const cmakeJs = createRequire(bindingsEntry()).resolve('cmake-js/bin/cmake-js')
  const sourceFiles = 46
  const definitions = {
    CMAKE_UNITY_BUILD: 'ON',
    CMAKE_UNITY_BUILD_BATCH_SIZE: Math.ceil(sourceFiles / Math.min(availableParallelism(), 4)),
    LLVM_DIR: llvmCmakeFolder,
  }
  const env = {
    ...process.env,
    // Its CMake files look for cmake-js and npm on the path.
    PATH: [dirname(cmakeJs), dirname(process.execPath), process.env.PATH].join(delimiter),
    npm_config_nodedir: nodeFolder() ?? process.env.npm_config_nodedir,
    CMAKE_BUILD_PARALLEL_LEVEL: String(availableParallelism()),
  }
  const flags = Object.entries(definitions).map(([name, value]) => `--CD${name}=${value}`)
  const cwd = join(bindingsEntry(), '..')
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, [cmakeJs, 'rebuild', ...flags], {
    cwd,
    env,
    encoding: 'utf8',
  })
  if (status !== 0)
    throw failure('tool_failed', "llvm-bindings' build", endingOf(status, signal), (stdout + stderr).slice(-4000))
}
