import { basename, dirname, resolve } from 'node:path'
import type { PartialMessage, PluginBuild } from 'esbuild'
import { globSync } from 'tinyglobby'
import { CompileError } from '../compiler/diagnostics/diagnostic.ts'
import { makeSafeToOverwrite } from './overwriting.ts'
import { kalRequest } from './project.ts'
import type { Host, Project } from './project.ts'

const namespace = 'kal-addon'

export function esbuildHooks(project: Project): { setup(build: PluginBuild): void } {
  return {
    setup(build) {
      const {
        platform = 'browser',
        format,
        absWorkingDir = process.cwd(),
        publicPath,
        outdir,
        outfile,
        write = true,
      } = build.initialOptions
      const isModule = format ? format === 'esm' : platform === 'neutral'
      // The file loader gives a path from the chunk to the file, unless there is a public path to put before it.
      const file = publicPath ? `addonFile.slice(${publicPath.replace(/\/?$/, '/').length})` : 'addonFile'

      build.onResolve({ filter: /^kal-addon:/ }, ({ path, pluginData }) => ({
        path: path.slice(namespace.length + 1),
        namespace,
        pluginData,
      }))
      build.onLoad({ filter: /^/, namespace }, ({ path, pluginData }) => {
        const cwd = resolve(absWorkingDir, outdir ?? dirname(outfile ?? ''))
        const earlier =
          write && (outdir ?? outfile)
            ? globSync(`${outdir ? '**/' : ''}${basename(path, '.node')}*.node`, {
                cwd,
                absolute: true,
                ignore: '**/node_modules',
              })
            : []
        earlier.forEach(makeSafeToOverwrite)
        return { contents: pluginData, loader: 'file' }
      })
      // Our own answer comes before any rule for externals.
      build.onResolve({ filter: /^kal-runtime:/ }, ({ path }) => ({ path: path.slice(path.indexOf(':') + 1) }))
      build.onLoad({ filter: /\.kal$/, namespace: 'file' }, async ({ path, suffix }) => {
        if (!kalRequest.test(path + suffix)) return undefined
        const watchFiles: string[] = []
        const warnings: PartialMessage[] = []
        let pluginData: Uint8Array | undefined
        const host: Host = {
          root: absWorkingDir,
          isBrowser: platform === 'browser',
          watch: (watched) => watchFiles.push(watched),
          warn: (text) => warnings.push({ text }),
          place(addon) {
            const runtime = (runtimePath: string): string => `kal-runtime:${runtimePath}`
            if (!addon) return { runtime }
            pluginData = addon.bytes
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
          return contents === undefined ? undefined : { contents, loader: 'js', watchFiles, warnings, pluginData }
        } catch (error) {
          if (error instanceof CompileError) return { errors: [{ text: error.message, detail: error }], watchFiles }
          throw error
        }
      })
    },
  }
}
