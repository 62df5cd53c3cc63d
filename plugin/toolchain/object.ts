// A program as plain C symbols, for a linker or for reading.
import type { Program } from '../compiler/analysis/check.ts'
import { stepsIn } from '../compiler/analysis/ssa.ts'
import type { Machine, Settings } from '../compiler/codegen/job.ts'
import { Report } from '../compiler/diagnostics/diagnostic.ts'
import type { Analysis } from './analyse.ts'
import { generate } from './compiler-process.ts'
import { levelsFor } from './cpu.ts'
import { layoutOf, lower } from './llvm.ts'
import type { Lowering, Target } from './llvm.ts'

export interface ObjectOptions extends Lowering {
  fastMath: boolean
  debug: boolean
  kernels?: boolean
  /** Gives it a `main` that prints the top-level values. */
  isExecutable?: boolean
}

/** Only chooses how wide vectors are. LLVM makes any width fit the CPU. */
function levelOf({ triple, cpu = '', features = '' }: Target): Machine['level'] {
  if (!triple.startsWith('x86_64')) return 'baseline'
  if (cpu === 'native') return levelsFor('native', true)[0]
  return /v[34]$|well$|lake|znver|rapids/.test(cpu) || /\+avx(2|512)/.test(features) ? 'avx2' : 'baseline'
}

/** An object's symbols have no prefix, so a definition would capture its own calls to the C library. */
function refuseClashes({ routines, exportedFunctions, exportedConstants }: Program): void {
  const needed = new Set<string>()
  for (const step of routines.flatMap(({ body }) => stepsIn(body))) {
    const fails = step.kind === 'load' || step.kind === 'store'
    if (step.kind === 'external' && step.external.origin !== 'print') needed.add(step.external.name)
    else if (step.kind === 'external' || fails) needed.add('dprintf').add('fprintf').add('abort')
    else if (step.kind === 'range') needed.add('ceil').add('floor').add('trunc')
    else if (step.kind === 'op' && ['sqrt', 'floor', 'ceil', 'trunc'].includes(step.op)) needed.add(step.op)
  }
  const report = new Report()
  for (const { name, span } of [
    ...exportedFunctions.map(({ thing }) => thing),
    ...exportedConstants.map(({ thing }) => thing.initialiser),
  ]) {
    if (needed.has(name)) report.error(span, 'symbol_clash', name)
  }
  report.throwErrors()
}

export async function emitObject({ job, program }: Analysis, options: ObjectOptions): Promise<Buffer> {
  const { target, optimize, fastMath, debug, kernels = false, isExecutable } = options
  if (!isExecutable) refuseClashes(program)
  const layout = await layoutOf(target)
  const settings: Settings = {
    flavour: isExecutable ? 'executable' : 'object',
    optimise: optimize > 0,
    fastMath,
    kernels,
    debugRoot: debug ? job.root : undefined,
  }
  let ir = ''
  await generate({ ...job, settings, machines: [{ ...layout, level: levelOf(target) }] }, (unit) => (ir = unit.ir))
  return lower(ir, options)
}
