// Rollup and Rolldown, and the part of Vite that is like them.
import { readFileSync } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import type { Plugin, PluginContext } from 'rolldown'
import { CompileError, failure } from '../compiler/diagnostics/diagnostic.ts'
import { packageFile } from '../package.ts'
import { locatorCall, locatorsFor } from './locators.ts'
import { makeSafeToOverwrite } from './overwriting.ts'
import { kalRequest } from './project.ts'
import type { Host, Project } from './project.ts'

export type Setting = Pick<Host, 'root' | 'isBrowser' | 'development'> & Partial<Pick<Host, 'watch'>>

/** The import is relative, and its module virtual, so that no rule for externals takes it for a package. */
const runtimeRequest = /^\.\/kaleidoscope-runtime\/\w+\.js$/
const runtimeModule = /^.kaleidoscope-runtime\/\w+\.js$/
const listingRequest = /\.kal\?(?:ir|asm)$/

export const isBrowserFormat = (format: string | undefined): boolean =>
  ['iife', 'umd', 'amd', 'system'].includes(format ?? '')

export function rollupHooks(
  project: Project,
  settingFor?: (context: PluginContext, id: string) => Setting,
): Omit<Plugin, 'name'> {
  /** The latest addon of each module. */
  const addons = new Map<string, { fileName: string; bytes: Uint8Array }>()
  const own: Setting = { root: process.cwd(), isBrowser: false }
  return {
    options(options) {
      // Rollup has no platform, but its command line passes the outputs here.
      const outputs = [(options as { output?: { format?: string } }).output ?? []].flat()
      own.isBrowser = outputs.length > 0 && outputs.every(({ format }) => isBrowserFormat(format))
    },
    buildStart({ platform, cwd }) {
      own.isBrowser ||= platform === 'browser'
      own.root = cwd ?? own.root
    },
    resolveId: {
      order: 'pre',
      filter: { id: [runtimeRequest, listingRequest] },
      async handler(id, importer) {
        if (runtimeRequest.test(id)) return `\0${id.slice(2)}`
        // Rollup takes a query for part of the file's name.
        const query = id.slice(id.lastIndexOf('?'))
        const file = await this.resolve(id.slice(0, -query.length), importer)
        return file && file.id + query
      },
    },
    load: {
      filter: { id: [kalRequest, runtimeModule] },
      async handler(id) {
        if (runtimeModule.test(id)) return readFileSync(packageFile(`dist/runtime/${basename(id)}`), 'utf8')
        const setting = settingFor?.(this, id) ?? own
        const host: Host = {
          watch: (path) => this.addWatchFile(path),
          ...setting,
          warn: (message) => this.warn(message),
          place(addon) {
            const runtime = (path: string): string => `./kaleidoscope-runtime/${basename(path)}`
            // A dev server emits no files, and runs modules on this machine.
            if (!addon || setting.development) return { runtime, addon: JSON.stringify(addon?.path) }
            addons.set(id, addon)
            return { runtime, addon: locatorCall(addon.fileName) }
          },
        }
        try {
          const code = await project.load(id, host)
          return code && { code, map: { mappings: '' }, moduleType: 'js' }
        } catch (error) {
          if (!(error instanceof CompileError)) throw error
          const { location } = error.diagnostics[0]
          const loc = location && { file: location.path, line: location.line, column: location.column - 1 }
          return this.error({
            message: error.message,
            id: location?.path ?? id,
            loc,
            frame: location?.frame,
            stack: '',
            pluginCode: error.code,
          })
        }
      },
    },
    renderChunk(code, { fileName }, { format }) {
      const appendix = locatorsFor(code, fileName, format === 'es')
      if (!appendix) return null
      if (format !== 'umd' && isBrowserFormat(format)) {
        throw failure(
          'invalid_option',
          `${format} output is for browsers, which cannot load an addon`,
          "set `output: 'wasm'`",
        )
      }
      return { code: code + appendix, map: null }
    },
    generateBundle: {
      // After Vite has dropped a server build's assets.
      order: 'post',
      handler({ dir, file: outFile }, bundle, isWrite) {
        for (const { fileName, bytes: source } of addons.values()) {
          const isUsed = Object.values(bundle).some((file) => file.type === 'chunk' && file.code.includes(fileName))
          if (!isUsed || bundle[fileName]) continue
          if (isWrite) makeSafeToOverwrite(resolve(own.root, dir ?? dirname(outFile ?? ''), fileName))
          this.emitFile({ type: 'asset', fileName, source })
        }
      },
    },
  }
}
