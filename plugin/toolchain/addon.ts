// Links a module's objects with the shim, which node-gyp builds once.
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { packageFile, shimId } from '../package.ts'
import { inScratchFolder } from './cache.ts'
import type { Cache } from './cache.ts'
import { digest } from './disk.ts'
import { compilerIdentity, findProgram, program } from './find.ts'
import { run } from './run.ts'

const libraries = ['shim', 'linked']
const building = new Map<string, Promise<Buffer[]>>()

/** node-gyp and cmake-js download Node's headers unless told of those that came with it. */
export function nodeFolder(): string | undefined {
  const folder = resolve(process.execPath, '../..')
  return existsSync(join(folder, 'include/node/node_api.h')) ? folder : undefined
}

function buildShim(): Promise<Buffer[]> {
  for (const need of ['c++', 'make', 'python3'] as const) program(need)
  // In a scratch folder, since the package may be read-only, and make trips over spaces in paths.
  return inScratchFolder(async (folder) => {
    cpSync(packageFile('native'), folder, { recursive: true })
    const nodeGyp = createRequire(import.meta.url).resolve('node-gyp/bin/node-gyp.js')
    const headers = nodeFolder()
    const flags = ['--jobs=max', '--loglevel=error', ...(headers ? [`--nodedir=${headers}`] : [])]
    const env = { ...process.env, NODE_OPTIONS: '', CXX: process.env.CXX || 'c++' }
    await run([process.execPath, nodeGyp, 'rebuild', ...flags], { cwd: folder, env, name: 'node-gyp' })
    return libraries.map((name) => readFileSync(join(folder, 'build/Release', `${name}.a`)))
  })
}

export async function shimLibraries(cache: Cache): Promise<Buffer[]> {
  const keys = libraries.map((name) => digest(JSON.stringify([name, shimId, compilerIdentity()])))
  const found = keys.map((key) => cache.get(key))
  if (found.every((library) => library !== undefined)) return found
  const build = building.get(keys[0]) ?? buildShim().finally(() => building.delete(keys[0]))
  building.set(keys[0], build)
  const built = await build
  built.forEach((library, index) => cache.set(keys[index], library))
  return built
}

/** gold, which binutils mostly includes, takes two thirds of the default linker's time. */
const quickestLinker = (): string[] => (findProgram('ld.gold') ? ['-fuse-ld=gold'] : [])

export interface AddonParts {
  objects: Uint8Array[]
  /** Paths of the objects of linked files. */
  linked: string[]
  shim: Buffer[]
  debug: boolean
  development: boolean
}

export async function linkAddon(
  folder: string,
  { objects, linked, shim, debug, development }: AddonParts,
): Promise<Buffer> {
  // Relative names keep the scratch folder's out of a production addon.
  const named = (name: string): string => (development ? join(folder, name) : name)
  const save = (name: string, bytes: Uint8Array): string => (writeFileSync(join(folder, name), bytes), named(name))
  const archives = (linked.length ? shim : shim.slice(0, 1)).map((bytes, index) => save(`${libraries[index]}.a`, bytes))
  const exports = `--version-script=${save('exports.map', readFileSync(packageFile('native/exports.map')))}`
  const link = (output: string, ...inputs: string[]): Promise<Buffer> => {
    const args = ['-shared', '-o', named(output), '-Xlinker', exports, ...inputs]
    // A dev server is a large process, and slow to start another. A spare `xargs` is small, and already there.
    return development
      ? run(['xargs', '-0', '-r', '-x', ...program('c++')], {
          input: args.join('\0'),
          keepSpare: true,
          name: 'the linker',
        })
      : run([...program('c++'), ...args], { cwd: folder, name: 'the linker' })
  }
  await Promise.all([
    link(
      'module.node',
      ...objects.map((bytes, index) => save(`unit${index}.o`, bytes)),
      ...linked,
      '-Wl,--whole-archive',
      ...archives,
      '-Wl,--no-whole-archive',
      // Node would unload it under its threads when the last worker that loaded it exits.
      '-Wl,-z,nodelete,-z,noexecstack',
      ...(debug ? [] : ['-s']),
      // Reading the C++ library's symbols would take as long as the rest of the link.
      ...(linked.length ? [] : ['-nodefaultlibs', '-lm', '-lc', '-lgcc', ...quickestLinker()]),
    ),
    // An addon must leave Node-API undefined, so a function that linked code lacks would show only at run time.
    linked.length && link('linked.so', ...linked, '-Wl,-z,defs,--undefined-version'),
  ])
  return readFileSync(join(folder, 'module.node'))
}
