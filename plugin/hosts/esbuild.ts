import type { PartialMessage, PluginBuild } from 'esbuild'
import { CompileError } from '../compiler/diagnostics/diagnostic.ts'
import { kalRequest } from './project.ts'
import type { Host, Project } from './project.ts'

const namespace = 'kal-addon'

export function esbuildHooks(project: Project): { setup(build: PluginBuild): void } {
  return {
    setup(build) {
      const { platform = 'browser', format, absWorkingDir = process.cwd(), publicPath } = build.initialOptions
      const isModule = format ? format === 'esm' : platform === 'neutral'
      const addons = new Map<string, Uint8Array>()
      // The file loader gives a path from the chunk to the file, unless there is a public path to put before it.
      const file = publicPath ? `addonFile.slice(${publicPath.replace(/\/?$/, '/').length})` : 'addonFile'

      build.onResolve({ filter: /^kal-addon:/ }, ({ path }) => ({ path: path.slice(namespace.length + 1), namespace }))
      build.onLoad({ filter: /^/, namespace }, ({ path }) => ({ contents: addons.get(path), loader: 'file' }))
      // Our own answer comes before any rule for externals.
      build.onResolve({ filter: /^kal-runtime:/ }, ({ path }) => ({ path: path.slice(path.indexOf(':') + 1) }))
      build.onLoad({ filter: /\.kal$/, namespace: 'file' }, async ({ path, suffix }) => {
        if (!kalRequest.test(path + suffix)) return undefined
        const watchFiles: string[] = []
        const warnings: PartialMessage[] = []
        const host: Host = {
          root: absWorkingDir,
          isBrowser: platform === 'browser',
          watch: (watched) => watchFiles.push(watched),
          warn: (text) => warnings.push({ text }),
          place(addon) {
            const runtime = (runtimePath: string): string => `kal-runtime:${runtimePath}`
            if (!addon) return { runtime }
            addons.set(addon.fileName, addon.bytes)
            const preamble = `import addonFile from '${namespace}:${addon.fileName}'`
            return {
              runtime,
              preamble,
              addon: isModule ? `new URL(${file}, import.meta.url)` : `__dirname + '/' + ${file}`,
            }
          },
        }
        try {
          const contents = await project.load(path + suffix, host)
          return contents === undefined ? undefined : { contents, loader: 'js', watchFiles, warnings }
        } catch (error) {
          if (error instanceof CompileError) return { errors: [{ text: error.message, detail: error }], watchFiles }
          throw error
        }
      })
    },
  }
}
