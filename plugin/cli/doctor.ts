import { bindingsLoad, buildBindings } from '../toolchain/bindings-build.ts'
import { Cache } from '../toolchain/cache.ts'
import { llvmCmakeFolder, survey } from '../toolchain/survey.ts'
import { parse } from './arguments.ts'

const row = (mark: string, label: string, text: string): void =>
  console.log(`${mark.padEnd(8)} ${label.padEnd(16)} ${text}`)

/** Builds llvm-bindings, if LLVM's headers are there to build it against. */
export async function mendBindings(): Promise<boolean> {
  const folder = await llvmCmakeFolder()
  if (!folder) return false
  console.error('Building llvm-bindings, which takes about a minute...')
  buildBindings(folder)
  return bindingsLoad()
}

export async function main(args: string[]): Promise<number> {
  const { values } = parse('doctor', args, { fix: { type: 'boolean' } }, [0, 0])
  const findings = await survey()
  row('ok', 'Node', `${process.version} on ${process.platform}-${process.arch}`)
  for (const { label, found, advice, onlyFor } of findings) {
    if (found) row('ok', label, found)
    else row(onlyFor ? 'absent' : 'missing', label, onlyFor ? `needed only for ${onlyFor}: ${advice}` : advice)
  }
  const canBuild = findings.every(({ found, need }) => found || need === 'clang')
  const isBuilt = (await bindingsLoad()) || (values.fix === true && canBuild && (await mendBindings()))
  if (isBuilt) row('ok', 'llvm-bindings', 'built')
  else
    row(
      'missing',
      'llvm-bindings',
      `not built: ${canBuild ? '' : 'install the above, then '}run \`npx kal doctor --fix\``,
    )
  row('', 'Cache', new Cache().folder)
  return isBuilt && findings.every(({ found, onlyFor }) => found || onlyFor) ? 0 : 1
}
