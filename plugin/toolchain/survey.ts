import { existsSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { compilerCommand, findLlvmTool, findProgram, howToInstall, packageManager } from './find.ts'
import type { Need } from './find.ts'
import { describeLlvm } from './llvm.ts'
import { attempt } from './run.ts'

export interface Finding {
  label: string
  need: Need
  /** Where it is, if it is there. */
  found?: string
  advice: string
  /** What it is for, if not for every build. */
  onlyFor?: string
}

/** LLVM 14's own, whatever `KAL_LLVM_BIN` says: llvm-bindings builds against no other. */
export async function llvmCmakeFolder(): Promise<string | undefined> {
  for (const config of [findLlvmTool('llvm-config', ''), findLlvmTool('llvm-config')]) {
    const [version, folder] = config
      ? (await attempt([config, '--version', '--cmakedir'])).stdout.toString().split('\n')
      : []
    if (version?.startsWith('14.') && existsSync(join(folder, 'LLVMConfig.cmake'))) return folder
  }
  return undefined
}

export const findClang = (): string | undefined => findLlvmTool('clang') ?? findLlvmTool('clang', '')

/** The programs that builds need, and whether this system has them. */
export async function survey(): Promise<Finding[]> {
  const finding = (label: string, need: Need, found?: string, onlyFor?: string): Finding => ({
    label,
    need,
    found,
    onlyFor,
    advice: howToInstall(need),
  })
  const llvm = await describeLlvm().then(
    ({ version }) =>
      finding(
        'LLVM',
        'llvm',
        findLlvmTool('opt') && `${version} in ${join(realpathSync(findLlvmTool('llc') ?? ''), '..')}`,
      ),
    (error: Error & { diagnostics: { message: string; hint: string }[] }) => {
      const [{ message, hint }] = error.diagnostics
      return { ...finding('LLVM', 'llvm'), advice: `${message}: ${hint}` }
    },
  )
  const forBindings = 'building llvm-bindings'
  return [
    llvm,
    finding('C++ compiler', 'c++', findProgram(compilerCommand()[0])),
    finding('make', 'make', findProgram('make')),
    finding('Python', 'python3', findProgram('python3')),
    finding('LLVM 14 headers', 'llvm', await llvmCmakeFolder(), forBindings),
    // LLVM's CMake files need them, but Debian's package does not depend on them.
    ...(packageManager() === 'apt'
      ? [finding('zlib headers', 'zlib', ['/usr/include/zlib.h'].find(existsSync), forBindings)]
      : []),
    finding('CMake', 'cmake', findProgram('cmake'), forBindings),
    finding('clang', 'clang', findClang(), 'the IR of C and C++ files'),
  ]
}
