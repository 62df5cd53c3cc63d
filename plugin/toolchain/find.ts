import { existsSync, readFileSync, statSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import { failure } from '../compiler/diagnostics/diagnostic.ts'

/** What a build needs, and each package manager's names for it. */
const packages = {
  llvm: { apt: 'llvm-14 llvm-14-dev', dnf: 'llvm14 llvm14-devel', brew: 'llvm@14' },
  zlib: { apt: 'zlib1g-dev', dnf: 'zlib-devel', brew: 'zlib' },
  clang: { apt: 'clang-14', dnf: 'clang', brew: 'llvm@14' },
  'c++': { apt: 'g++', dnf: 'gcc-c++', brew: 'gcc' },
  cmake: { apt: 'cmake', dnf: 'cmake', brew: 'cmake' },
  make: { apt: 'make', dnf: 'make', brew: 'make' },
  python3: { apt: 'python3', dnf: 'python3', brew: 'python' },
}
export type Need = keyof typeof packages

const llvmFolders = [
  '/usr/lib/llvm-14/bin',
  '/usr/lib64/llvm14/bin',
  '/usr/lib/llvm14/bin',
  '/opt/homebrew/opt/llvm@14/bin',
  '/usr/local/opt/llvm@14/bin',
]

export function packageManager(): 'apt' | 'dnf' | 'brew' | undefined {
  if (process.platform === 'darwin') return 'brew'
  const release = existsSync('/etc/os-release') ? readFileSync('/etc/os-release', 'utf8') : ''
  if (/^ID(_LIKE)?=.*(debian|ubuntu)/m.test(release)) return 'apt'
  return /^ID(_LIKE)?=.*(fedora|rhel)/m.test(release) ? 'dnf' : undefined
}

export const packagesFor = (needs: Need[], manager: 'apt' | 'dnf' | 'brew'): string[] =>
  needs.flatMap((need) => packages[need][manager].split(' '))

/** What to do to get these, on this system. */
export function howToInstall(...needs: Need[]): string {
  const manager = packageManager()
  if (!manager)
    return `install ${needs.map((need) => (need === 'llvm' ? 'LLVM 14 with its headers' : need)).join(', ')}`
  const command = { apt: 'sudo apt-get install', dnf: 'sudo dnf install', brew: 'brew install' }[manager]
  return `run \`${command} ${packagesFor(needs, manager).join(' ')}\``
}

export function findProgram(name: string): string | undefined {
  const candidates = name.includes('/')
    ? [resolve(name)]
    : (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name))
  return candidates.find(existsSync)
}

export function findLlvmTool(name: string, folder = process.env.KAL_LLVM_BIN): string | undefined {
  if (folder) return findProgram(`${folder}/${name}`)
  return llvmFolders.map((each) => join(each, name)).find(existsSync) ?? findProgram(`${name}-14`) ?? findProgram(name)
}

export function llvmTool(name: 'opt' | 'llc'): string {
  const path = findLlvmTool(name)
  if (path) return path
  const folder = process.env.KAL_LLVM_BIN
  throw folder
    ? failure(
        'missing_llvm',
        `KAL_LLVM_BIN is ${folder}, which has no \`${name}\``,
        `point it at the bin folder of LLVM 14 or newer, or unset it and ${howToInstall('llvm')}`,
      )
    : failure(
        'missing_llvm',
        `LLVM's \`${name}\` was not found`,
        `${howToInstall('llvm')}, or set KAL_LLVM_BIN to its bin folder`,
      )
}

/** `CXX` may hold arguments too, as in `ccache g++`. */
export function compilerCommand(): string[] {
  const named = process.env.CXX?.trim() || 'c++'
  return existsSync(named) ? [named] : named.split(/\s+/)
}

export function program(need: Need): string[] {
  const [name, ...args] = need === 'c++' ? compilerCommand() : [need]
  const path = findProgram(name)
  if (path) return [path, ...args]
  throw failure('missing_compiler', name, howToInstall(need) + (need === 'c++' ? ', or set CXX to a C++ compiler' : ''))
}

function stamp(path: string | undefined): unknown {
  const status = path && statSync(path)
  return status && [path, status.size, status.mtimeMs]
}

export function compilerIdentity(): unknown {
  const command = compilerCommand()
  return [process.platform, process.arch, command, stamp(findProgram(command[0]))]
}

/** Changes when the tools do, without starting them. */
export const toolsIdentity = (): unknown => [stamp(findLlvmTool('opt')), stamp(findLlvmTool('llc')), compilerIdentity()]
