import { relative, resolve } from 'node:path'
import picomatch from 'picomatch'
import { compile } from '../compile.ts'
import type { CompiledModule } from '../compile.ts'
import type { Placement } from '../bindings/javascript.ts'
import { CompileError } from '../compiler/diagnostics/diagnostic.ts'
import { render } from '../compiler/diagnostics/render.ts'
import { checkOptions, pluginRules } from '../options.ts'
import type { CompileOptions, Options, Pattern } from '../options.ts'
import { listing } from '../toolchain/listing.ts'
import { syncDeclarations } from './declaration-files.ts'

export const pluginName = 'unplugin-kaleidoscope'

/** A `.kal` file with any query, but for those with which a bundler imports a file as it is. */
export const kalRequest = /\.kal(?:\?(?!(?:.*&)?(?:raw|url|inline)\b)[^/]*)?$/

/** What a bundler's adapter knows of the build, and how it is told things. */
export interface Host {
  root: string
  isBrowser: boolean
  development?: boolean
  watch(path: string): void
  warn(message: string): void
  /** Ships the addon if there is one, and says where the module's parts will be. */
  place(addon: CompiledModule['addon']): Placement
}

function matches(patterns: Pattern, path: string, root: string): boolean {
  return [patterns].flat().some((pattern) => {
    if (pattern instanceof RegExp) return path.search(pattern) >= 0
    return [relative(root, path), path].some((each) => picomatch.isMatch(each, pattern, { dot: true }))
  })
}

/** What every host does with a `.kal` import. */
export class Project {
  readonly options: Options

  constructor(options: Options = {}) {
    checkOptions(options, pluginRules)
    this.options = options
  }

  includes(path: string, root: string): boolean {
    const { include = /./, exclude = [] } = this.options
    return path.endsWith('.kal') && matches(include, path, root) && !matches(exclude, path, root)
  }

  compileOptions({ root, isBrowser, development }: Pick<Host, 'root' | 'isBrowser' | 'development'>): CompileOptions {
    const { output = 'auto', fastMath, optimize, debug, cacheDir } = this.options
    const chosen = output === 'auto' ? (isBrowser ? 'wasm' : 'native') : output
    return {
      root,
      output: chosen,
      development,
      fastMath,
      optimize,
      debug,
      cacheDir: cacheDir && resolve(root, cacheDir),
    }
  }

  /** The JavaScript for a request, or nothing if it is not ours. */
  async load(request: string, host: Host): Promise<string | undefined> {
    const [, path, query] = /^(.*\.kal)(\?[^/]*)?$/s.exec(request) ?? []
    if (!path || !this.includes(path, host.root)) return undefined
    host.watch(path)
    const options = this.compileOptions(host)
    const form = (['ir', 'asm'] as const).find((name) => new URLSearchParams(query).has(name))
    try {
      const result = await (form ? listing(path, form, options) : compile(path, options))
      result.dependencies.forEach(host.watch)
      if ('text' in result) return `export default ${JSON.stringify(result.text)}\n`
      for (const warning of result.warnings) host.warn(render(warning))
      const { dts = true } = this.options
      const problem =
        dts && syncDeclarations(path, result.declarations, host.root, dts === true ? undefined : dts).problem
      if (problem) host.warn(problem)
      return result.render(host.place(result.addon))
    } catch (error) {
      if (error instanceof CompileError) error.dependencies.forEach(host.watch)
      throw error
    }
  }
}
