import { statSync } from 'node:fs'
import { extname, join, resolve } from 'node:path'
import { linkedExtensions } from '../compiler/analysis/load.ts'
import { didYouMean } from '../compiler/diagnostics/suggest.ts'
import { inScratchFolder } from '../toolchain/cache.ts'
import { resolveTarget } from '../toolchain/targets.ts'
import { codeFlags, codeOptions, inputFor, parse, stemOf } from './arguments.ts'
import type { Input } from './arguments.ts'
import { buildModules } from './build-modules.ts'
import { buildObject, Driver, isKal } from './driver.ts'
import { buildExecutable } from './executable.ts'
import { refuseToReplaceHandWritten, writeOutputs } from './outputs.ts'
import type { Output } from './outputs.ts'
import { printDiagnostics, UsageError, withProgress } from './terminal.ts'

const extensions = { obj: '.o', exe: '', ir: '.ll', bc: '.bc', asm: '.s', header: '.h' }
type Emit = keyof typeof extensions
const kinds = ['native', 'wasm', ...Object.keys(extensions)]

const flags = {
  ...codeFlags,
  emit: { type: 'string', default: 'native' },
  output: { type: 'string', short: 'o' },
  kernels: { type: 'boolean' },
  target: { type: 'string' },
  cpu: { type: 'string' },
  features: { type: 'string' },
  load: { type: 'string', multiple: true },
} as const

export async function main(args: string[]): Promise<void> {
  // A list of features may start with a dash.
  const joined = args.flatMap((arg, at) =>
    args[at - 1] === '--features' ? [] : arg === '--features' && args[at + 1] ? `${arg}=${args[at + 1]}` : arg,
  )
  const { values, positionals } = parse('build', joined, flags, [1, Infinity])
  const { emit, output, target: triple, cpu, features, kernels } = values
  const code = codeOptions(values)
  if (!kinds.includes(emit))
    throw new UsageError(`there is no \`--emit ${emit}\``, didYouMean(emit, kinds) ?? `use ${kinds.join(', ')}`)
  const inputs = positionals.map(inputFor)
  const isModule = emit === 'native' || emit === 'wasm'
  for (const { file } of inputs.filter((input) => !isKal(input))) {
    if (!linkedExtensions.includes(extname(file)))
      throw new UsageError(`cannot compile ${file}`, 'inputs are .kal, .ll, .c and .cpp files')
    if (isModule || emit === 'header') {
      throw new UsageError(`--emit ${emit} takes only .kal files`, `import ${file} from one, or use --emit exe or obj`)
    }
  }
  if (isModule && (triple ?? cpu ?? features) !== undefined) {
    throw new UsageError(
      `--emit ${emit} takes no --target, --cpu or --features`,
      'they are for --emit obj, ir, bc and asm',
    )
  }
  if (output === '-' && (isModule || (process.stdout.isTTY && ['obj', 'exe', 'bc'].includes(emit)))) {
    throw new UsageError(
      `--emit ${emit} cannot be written to ${isModule ? 'standard output' : 'a terminal'}`,
      'give -o a path',
    )
  }
  const label = `Compiling ${positionals.join(' ')}`
  if (isModule) return buildModules(inputs, output, { ...code, output: emit }, label)
  const load = values.load?.map((path) => resolve(path))
  const target = emit === 'header' ? { triple: '' } : await resolveTarget({ triple, cpu, features, load })
  await inScratchFolder(async (folder) => {
    const driver = new Driver(folder, { ...code, target, kernels })
    const outputs = await withProgress(label, drive(driver, inputs, emit as Emit, output))
    printDiagnostics(driver.warnings)
    if (output === undefined) refuseToReplaceHandWritten(outputs)
    writeOutputs(outputs, driver.inputs)
  })
}

async function drive(driver: Driver, inputs: Input[], emit: Emit, output: string | undefined): Promise<Output[]> {
  const isFolder =
    output === undefined || output.endsWith('/') || statSync(output, { throwIfNoEntry: false })?.isDirectory()
  const pathFor = (input: Input): string => (isFolder ? join(output ?? '.', stemOf(input) + extensions[emit]) : output)
  const joinsInputs = emit === 'exe' || (emit === 'obj' && !isFolder && inputs.length > 1)
  if (joinsInputs && !(await driver.isForHost()))
    throw new UsageError('only files for this machine can be linked', 'use --emit obj on each file')
  if (emit === 'exe')
    return [{ path: pathFor(inputs[0]), data: await buildExecutable(driver, inputs), isExecutable: true }]
  if (!joinsInputs && !isFolder && output !== '-' && inputs.length > 1) {
    throw new UsageError(`-o names one file, but ${inputs.length} would be written`, 'give -o a folder, ending in /')
  }
  const outputs: Output[] = []
  for (const group of joinsInputs ? [inputs] : inputs.map((input) => [input])) {
    const path = pathFor(group[0])
    if (emit === 'obj') outputs.push({ path, data: await buildObject(driver, group) })
    else outputs.push({ path, data: await (emit === 'header' ? driver.header(group[0]) : driver.emit(group[0], emit)) })
  }
  return outputs
}
