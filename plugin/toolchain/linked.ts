// C, C++ and LLVM files that are linked with a program.
import { readFileSync } from 'node:fs'
import { extname, join, resolve } from 'node:path'
import { failure } from '../compiler/diagnostics/diagnostic.ts'
import type { Linker } from './analyse.ts'
import type { Disk } from './disk.ts'
import { program } from './find.ts'
import { emitterCommand } from './llvm.ts'
import type { Target } from './llvm.ts'
import { attempt, run } from './run.ts'
import type { Outcome } from './run.ts'

export interface LinkedOptions {
  target: Target
  optimize: number
  debug: boolean
  fastMath: boolean
}

/** For gcc and clang alike. */
export function compilerFlags(path: string, { optimize, debug, fastMath }: Omit<LinkedOptions, 'target'>): string[] {
  const language = extname(path) === '.c' ? ['-x', 'c'] : ['-x', 'c++', '-std=gnu++17']
  return [...language, `-O${optimize}`, `-ffp-contract=${fastMath ? 'fast' : 'off'}`, ...(debug ? ['-g'] : []), path]
}

/** The files that a make rule from `-MM` depends on. */
function prerequisites(rule: string): string[] {
  const words =
    rule
      .slice(rule.indexOf(':') + 1)
      .replaceAll('\\\n', ' ')
      .match(/(?:\\ |\S)+/g) ?? []
  return words.map((word) => word.replace(/\\([ #])|\$(\$)/g, '$1$2'))
}

/** A pass of its own lists a file's headers even when one is missing or the code is wrong. */
export async function noteHeaders(command: string[], path: string, rule: string, disk: Disk): Promise<void> {
  const { ending } = await attempt([...command, '-MM', '-MG', '-MT', 'object', '-MF', rule])
  if (ending) disk.isSettled = false
  else for (const header of prerequisites(readFileSync(rule, 'utf8'))) disk.noteReadByTool(resolve(path, '..', header))
}

/** Compiles a program's linked files into `folder`, but for those in `compiled`, and adds the objects to `objects`. */
export function linkerInto(
  objects: string[],
  folder: string,
  disk: Disk,
  options: LinkedOptions,
  compiled = new Map<string, string>(),
): Linker {
  const build = async (path: string): Promise<Partial<Outcome>> => {
    if (compiled.has(path)) return {}
    const object = join(folder, `linked${compiled.size}.o`)
    compiled.set(path, object)
    if (extname(path) === '.ll') return attempt([...emitterCommand({ ...options, form: 'obj' }, object), path])
    const hidePaths = options.debug ? [] : [`-ffile-prefix-map=${disk.root}/=`]
    const command = [...program('c++'), ...compilerFlags(path, options), ...hidePaths, '-fPIC', '-fexceptions']
    return (
      await Promise.all([attempt([...command, '-c', '-o', object]), noteHeaders(command, path, `${object}.d`, disk)])
    )[0]
  }
  return async ({ linked }, report) => {
    const outcomes = await Promise.all(linked.map(({ path }) => build(path)))
    const paths = linked.flatMap(({ path }) => compiled.get(path) ?? [])
    objects.push(...paths)
    outcomes.forEach(({ ending, stderr = '', wasKilled }, index) => {
      const { path, written, span } = linked[index]
      disk.noteReadByTool(path)
      if (ending && wasKilled) throw failure('tool_failed', `the compiler of ${path}`, ending, stderr)
      if (ending) report.error(span, 'linked_file_failed', written, stderr)
    })
    return outcomes.some(({ ending }) => ending) ? [] : definedFunctions(paths)
  }
}

export async function definedFunctions(objects: string[]): Promise<string[]> {
  const listing = await run(['nm', '--portability', '--defined-only', '--extern-only', ...objects])
  return Array.from(listing.toString().matchAll(/^(\w+) [TWi] /gm), ([, name]) => name)
}
