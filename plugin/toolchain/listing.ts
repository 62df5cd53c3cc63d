import type { CompileOptions } from '../options.ts'
import { levelsFor } from './cpu.ts'
import { Disk } from './disk.ts'
import { throughCache } from './module-cache.ts'
import type { Build } from './module-cache.ts'

/** A module's optimised IR or assembly, for the best CPU level that an addon carries. */
export function listing(
  file: string,
  form: 'ir' | 'asm',
  options: CompileOptions,
): Promise<{ text: string; dependencies: string[] }> {
  const { optimize = 3, fastMath = false } = options
  const settings = { form, optimize, fastMath, debug: false }
  const disk = new Disk(file, options)
  const build = async (): Promise<Build> => {
    const { analyse, emitObject, outlineOf, targetFor } = await import('./cold.ts')
    const analysis = await analyse(disk, 'object')
    const target = await targetFor('native', levelsFor('native', false)[0])
    const bytes = await emitObject(analysis, { ...settings, target })
    return { outline: outlineOf(analysis.program), warnings: [], bytes, extension: '.txt' }
  }
  return disk.explaining(async () => {
    const { binary, dependencies } = await throughCache(disk, options.cacheDir, settings, build)
    return { text: new TextDecoder().decode(binary.bytes), dependencies }
  })
}
