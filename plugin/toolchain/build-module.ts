import { outlineOf } from '../bindings/outline.ts'
import type { Machine, Settings } from '../compiler/codegen/job.ts'
import { failure } from '../compiler/diagnostics/diagnostic.ts'
import { linkAddon, shimLibraries } from './addon.ts'
import { analyse } from './analyse.ts'
import type { Analysis, Linker } from './analyse.ts'
import { inScratchFolder } from './cache.ts'
import type { Cache } from './cache.ts'
import { generate, startCompiler } from './compiler-process.ts'
import type { Level } from './cpu.ts'
import { digest } from './disk.ts'
import type { Disk } from './disk.ts'
import { toolsIdentity } from './find.ts'
import { linkerInto } from './linked.ts'
import { describeLlvm, layoutOf, lower, optimiserCommand } from './llvm.ts'
import type { Lowering, Target } from './llvm.ts'
import type { Build } from './module-cache.ts'
import { moduleOf, wasmTarget } from './wasm.ts'

export interface BuildSettings {
  output: 'native' | 'wasm'
  levels: Level[]
  optimize: number
  fastMath: boolean
  debug: boolean
  script: boolean
  development: boolean
}

export async function targetFor(output: 'native' | 'wasm', level: Level): Promise<Target> {
  const { defaultTriple } = await describeLlvm()
  return output === 'wasm' ? wasmTarget : { triple: defaultTriple, cpu: level === 'avx2' ? 'x86-64-v3' : undefined }
}

const refuseLinking: Linker = async ({ linked }, report) => {
  for (const { written, span } of linked) report.error(span, 'native_import_in_wasm', written)
  return []
}

/** source -> tree -> checked program -> IR -> objects -> addon */
export function buildModule(disk: Disk, cache: Cache, settings: BuildSettings): Promise<Build> {
  const { output, script } = settings
  if (output === 'native' && process.platform !== 'linux') throw failure('unsupported_platform', process.platform)
  startCompiler()
  return inScratchFolder(async (folder) => {
    const linked: string[] = []
    const linkNatively: Linker = async (...args) =>
      linkerInto(linked, folder, disk, { ...settings, target: await targetFor(output, 'baseline') })(...args)
    const analysis = await analyse(disk, script ? 'script' : 'module', output === 'wasm' ? refuseLinking : linkNatively)
    const described = { outline: outlineOf(analysis.program, settings.fastMath), warnings: analysis.warnings }
    const compiling = compileUnits(analysis, cache, settings)
    if (output === 'wasm') return { ...described, bytes: moduleOf((await compiling)[0]), extension: '.wasm' }
    const [objects, shim] = await Promise.all([compiling, shimLibraries(cache)])
    return { ...described, bytes: await linkAddon(folder, { ...settings, objects, linked, shim }), extension: '.node' }
  })
}

async function compileUnits({ job }: Analysis, cache: Cache, settings: BuildSettings): Promise<Buffer[]> {
  const { output, levels, optimize, fastMath, debug, development } = settings
  const targets = await Promise.all(levels.map((level) => targetFor(output, level)))
  const layout = await layoutOf(targets[0])
  const machines = levels.map((level): Machine => ({ ...layout, level }))
  const codegen: Settings = {
    flavour: output === 'wasm' ? 'wasm' : 'addon',
    optimise: optimize > 0,
    fastMath,
    kernels: true,
    // WebAssembly's line tables would need a linker.
    debugRoot: debug && output === 'native' ? job.root : undefined,
  }
  const objects: Promise<Buffer>[] = []
  await generate({ ...job, settings: codegen, machines }, ({ machine, ir, isOneOfSeveral, isPlain, isHuge }) => {
    const lowering: Lowering = {
      target: targets[machine],
      optimize,
      form: 'obj',
      keepSpare: development,
      isPlain,
      isHuge,
    }
    const make = (): Promise<Buffer> => lower(ir, lowering)
    // An edit to a large module leaves most of its units as they were.
    const remember = async (): Promise<Buffer> =>
      cache.remember(digest(JSON.stringify([toolsIdentity(), optimiserCommand(lowering)]) + ir), make)
    const object = isOneOfSeveral ? remember() : make()
    // It may fail before the last unit is written, and is awaited only then.
    object.catch(() => {})
    objects.push(object)
  })
  return Promise.all(objects)
}
