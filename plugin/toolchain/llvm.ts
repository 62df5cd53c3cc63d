// LLVM's own programs optimise the IR and emit it, which llvm-bindings cannot.
import { failure } from '../compiler/diagnostics/diagnostic.ts'
import { howToInstall, llvmTool, toolsIdentity } from './find.ts'
import { attempt, run } from './run.ts'

export interface Target {
  triple: string
  /** The back end, where LLVM cannot tell it from the triple. */
  backEnd?: string
  cpu?: string
  features?: string
  /** Shared libraries that register more targets. */
  load?: string[]
}

export interface Llvm {
  version: string
  defaultTriple: string
  hostCpu: string
  backEnds: { name: string; description: string }[]
}

export type Form = 'obj' | 'asm' | 'ir' | 'bc'

const answers = new Map<string, Promise<unknown>>()

/** Asks the tools a question once, unless it fails or they change. */
function once<Answer>(question: unknown, ask: () => Promise<Answer>): Promise<Answer> {
  const key = JSON.stringify([question, toolsIdentity()])
  const answer = (answers.get(key) as Promise<Answer> | undefined) ?? ask()
  answers.set(key, answer)
  answer.catch(() => answers.delete(key))
  return answer
}

const loadFlags = (load: string[] = []): string[] => load.map((library) => `-load=${library}`)

export function targetFlags({ triple, backEnd, cpu, features, load }: Target): string[] {
  const flags = Object.entries({ mtriple: triple, march: backEnd, mcpu: cpu, mattr: features })
  return [...loadFlags(load), ...flags.flatMap(([flag, value]) => (value ? [`-${flag}=${value}`] : []))]
}

export function describeLlvm(load?: string[]): Promise<Llvm> {
  return once(['version', load], async () => {
    const llc = llvmTool('llc')
    const { stdout, stderr, ending } = await attempt([llc, ...loadFlags(load), '--version'])
    if (stderr.includes('-load request ignored'))
      throw failure('tool_failed', 'llc', 'could not load a library', stderr)
    const text = stdout.toString()
    const version = /LLVM version (\d[\w.]*)/.exec(text)?.[1]
    if (!version || parseInt(version) < 14) {
      const problem = version
        ? `${llc} is LLVM ${version}, but 14 or newer is needed`
        : `${llc} ${ending ?? "is not LLVM's llc"}`
      throw failure('missing_llvm', problem, `${howToInstall('llvm')}, and unset KAL_LLVM_BIN or point it there`)
    }
    return {
      version,
      defaultTriple: /Default target: (\S+)/.exec(text)?.[1] ?? '',
      hostCpu: /Host CPU: (\S+)/.exec(text)?.[1] ?? '',
      backEnds: Array.from(text.matchAll(/^ +(\S+) +- (.*)$/gm), ([, name, description]) => ({ name, description })),
    }
  })
}

/** The triple in full, and its data layout. `llc` writes both into a module as it takes it in. */
export function layoutOf({ triple, backEnd, load }: Target): Promise<{ triple: string; dataLayout: string }> {
  return once(['layout', triple, backEnd, load], async () => {
    const command = [
      llvmTool('llc'),
      ...targetFlags({ triple, backEnd, load }),
      '-stop-after=pre-isel-intrinsic-lowering',
      '-o',
      '-',
    ]
    const text = (await run(command)).toString()
    return {
      triple: /triple = "(.*)"/.exec(text)?.[1] ?? triple,
      dataLayout: /datalayout = "(.*)"/.exec(text)?.[1] ?? '',
    }
  })
}

export interface Lowering {
  target: Target
  optimize: number
  form: Form
  keepSpare?: boolean
  /** It has nothing to unroll or vectorise, so a few passes do as well as LLVM's whole pipeline, in a third of the time. */
  isPlain?: boolean
  isHuge?: boolean
}

const plainPasses = [
  'always-inline',
  'function(early-cse,simplifycfg)',
  'cgscc(inline)',
  'function(early-cse,jump-threading,loop-mssa(loop-rotate,licm),instcombine,simplifycfg,adce)',
  'globaldce',
].join()

/** Linux's RISC-V passes doubles in floating-point registers, which LLVM assumes of neither the CPU nor the ABI. */
function conventionsOf(target: Target): string[] {
  if (!/^riscv(32|64).*linux/.test(target.triple)) return targetFlags(target)
  const features = ['+m,+a,+f,+d,+c', target.features].filter(Boolean).join()
  return [
    ...targetFlags({ ...target, features }),
    `-target-abi=${target.triple.startsWith('riscv64') ? 'lp64d' : 'ilp32d'}`,
  ]
}

export function optimiserCommand({ target, optimize, form, isPlain }: Lowering): string[] {
  // At level 0, only the prelude's helpers are folded away.
  const passes =
    optimize === 0
      ? 'always-inline,globaldce,function(instsimplify,simplifycfg)'
      : isPlain
        ? plainPasses
        : `default<O${optimize}>`
  return [
    llvmTool('opt'),
    ...conventionsOf(target),
    `-passes=${passes}`,
    '-runtime-memory-check-threshold=32',
    // LLVM 14's WebAssembly back end can loop for ever on the half-known vectors that this pass makes.
    ...(target.triple.startsWith('wasm') ? ['-vectorize-slp=false'] : []),

    form === 'ir' ? '-S' : '-f',
  ]
}

export async function lower(ir: string | Uint8Array, lowering: Lowering): Promise<Buffer> {
  const { form, keepSpare } = lowering
  const optimised = await run(optimiserCommand(lowering), { input: ir, keepSpare })
  return form === 'ir' || form === 'bc' ? optimised : run(emitterCommand(lowering), { input: optimised, keepSpare })
}

/** What comes through a pipe is from `opt`, which has verified it. */
export function emitterCommand({ target, optimize, form, isHuge }: Lowering, output = '-'): string[] {
  const model = target.triple.startsWith('wasm') ? [] : ['-relocation-model=pic']
  // Without AVX, x86 has two-address instructions, over which LLVM takes minutes in a very long function.
  const level = isHuge && target.triple.startsWith('x86') && !target.cpu ? 0 : optimize
  return [
    llvmTool('llc'),
    ...conventionsOf(target),
    `-O${level}`,
    ...(output === '-' ? ['-disable-verify'] : []),
    ...model,

    `-filetype=${form}`,
    '-o',
    output,
  ]
}
