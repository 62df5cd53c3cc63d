import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { globSync } from 'tinyglobby'
import type { Environment, Plugin, ViteDevServer } from 'vite'
import { pluginName } from './project.ts'
import type { Project } from './project.ts'
import { isBrowserFormat, rollupHooks } from './rollup.ts'

function isBrowser({ config }: Environment): boolean {
  if (config.consumer === 'server') return config.ssr?.target === 'webworker'
  const { test } = config as { test?: { browser?: { enabled?: boolean } } }
  // Vitest runs client code in Node, unless it is told to use a browser.
  if (config.command === 'serve')
    return !config.plugins.some(({ name }) => name.startsWith('vitest')) || test?.browser?.enabled === true
  const { lib } = config.build
  return config.isWorker || !lib || (lib.formats ?? []).some(isBrowserFormat)
}

/** Dependencies with `.kal` files, which Vite must not leave to Node or to its pre-bundler. */
function dependenciesToCompile(root: string): string[] {
  const manifest = join(root, 'package.json')
  if (!existsSync(manifest)) return []
  const { dependencies, devDependencies } = JSON.parse(readFileSync(manifest, 'utf8')) as Record<
    string,
    object | undefined
  >
  const folders = createRequire(manifest).resolve.paths(pluginName) ?? []
  return Object.keys({ ...dependencies, ...devDependencies }).filter((name) => {
    const cwd = folders.map((folder) => join(folder, name)).find(existsSync)
    return name !== pluginName && cwd && globSync(['*.kal', '{src,lib,dist}/**/*.kal'], { cwd, deep: 3 }).length > 0
  })
}

export function viteHooks(project: Project): Omit<Plugin, 'name'> {
  /** For each imported file, the modules that use it. Vite forgets the imports of a module that fails. */
  const users = new Map<string, Set<string>>()
  let server: ViteDevServer | undefined
  const building = (): Omit<Plugin, 'name'> =>
    rollupHooks(project, (context, id) => {
      const { environment } = context as unknown as { environment: Environment }
      return {
        root: environment.config.root,
        isBrowser: isBrowser(environment),
        development: environment.config.command === 'serve',
        watch(path) {
          if (!server || existsSync(path)) context.addWatchFile(path)
          if (server) users.set(path, (users.get(path) ?? new Set<string>()).add(id))
        },
      }
    }) as Omit<Plugin, 'name'>
  return {
    ...building(),
    config({ root = '.' }) {
      const names = dependenciesToCompile(resolve(root))
      return {
        ssr: { noExternal: names },
        optimizeDeps: { exclude: names },
        worker: { plugins: () => [{ name: pluginName, enforce: 'pre', ...building() }] },
      }
    },
    configureServer(started) {
      server = started
    },
    hotUpdate({ file, modules }) {
      const graph = this.environment.moduleGraph
      const affected = [...(users.get(file) ?? [])].flatMap((id) => graph.getModuleById(id) ?? [])
      for (const module of affected) graph.invalidateModule(module)
      return affected.length > 0 ? [...new Set([...modules, ...affected])] : undefined
    },
  }
}
