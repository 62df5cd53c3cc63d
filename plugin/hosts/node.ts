// Node's module hooks, for `node --import unplugin-kaleidoscope/register`.
import { writeSync } from 'node:fs'
import type { LoadHook } from 'node:module'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { Project } from './project.ts'

// Running a program should leave no files in its folder.
const project = new Project({ dts: false })

export const load: LoadHook = async (url, context, nextLoad) => {
  const { protocol, pathname, search } = new URL(url)
  if (protocol !== 'file:' || !pathname.endsWith('.kal')) return nextLoad(url, context)
  const source = await project.load(fileURLToPath(url) + search, {
    root: process.cwd(),
    isBrowser: false,
    development: true,
    watch() {},
    // This thread's own stream would be flushed only when the main thread is idle.
    warn: (message) => writeSync(2, `${message}\n`),
    place: (addon) => ({ runtime: (path) => pathToFileURL(path).href, addon: JSON.stringify(addon?.path) }),
  })
  return { format: 'module', source, shortCircuit: true }
}
