import { Transform } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import PluginError from 'plugin-error'
import type Vinyl from 'vinyl'
import { compile } from '../compile.ts'
import { CompileError } from '../compiler/diagnostics/diagnostic.ts'
import { render } from '../compiler/diagnostics/render.ts'
import type { Options } from '../options.ts'
import { makeSafeToOverwrite } from './overwriting.ts'
import { pluginName, Project } from './project.ts'

/** `gulp.dest` sets a file's path just before it writes there, which is the only word that we get of it. */
function guarded(addon: Vinyl): Vinyl {
  const inherited = Object.getPrototypeOf(addon) as Vinyl
  return Object.defineProperty(addon, 'path', {
    get: () => Reflect.get(inherited, 'path', addon),
    set(path: string) {
      Reflect.set(inherited, 'path', path, addon)
      makeSafeToOverwrite(path)
    },
  })
}

async function convert(project: Project, file: Vinyl): Promise<Vinyl[]> {
  if (!file.contents || !project.includes(file.path, file.cwd)) return [file]
  const source = Buffer.isBuffer(file.contents) ? file.contents : await buffer(file.contents)
  const compiled = await compile(file.path, { ...project.compileOptions({ root: file.cwd, isBrowser: false }), source })
  for (const warning of compiled.warnings) console.warn(render(warning))
  file.contents = null
  const sibling = (basename: string, contents: string | Uint8Array): Vinyl =>
    Object.assign(file.clone({ contents: false }), { basename, contents: Buffer.from(contents) })
  return [
    sibling(`${file.stem}.js`, compiled.code),
    ...(project.options.dts === false ? [] : [sibling(`${file.stem}.d.ts`, compiled.declarations)]),
    ...(compiled.addon ? [guarded(sibling(compiled.addon.fileName, compiled.addon.bytes))] : []),
  ]
}

/** Each `.kal` file becomes its `.js`, `.d.ts` and `.node`. Other files pass through. */
export function gulpPlugin(options?: Options): Transform {
  const project = new Project(options)
  return new Transform({
    objectMode: true,
    transform(file: Vinyl, _, done) {
      convert(project, file).then(
        (files) => (files.forEach((each) => this.push(each)), done()),
        (error: Error) => {
          const location = error instanceof CompileError ? error.diagnostics[0].location : undefined
          const place = { fileName: location?.path ?? file.path, lineNumber: location?.line }
          done(new PluginError(pluginName, error, { ...place, showProperties: false }))
        },
      )
    },
  })
}
