// The part of a clone's set-up that needs the built package: system packages, and llvm-bindings.
import { spawnSync } from 'node:child_process'
import { mendBindings } from '../cli/doctor.ts'
import { reportFailure } from '../cli/terminal.ts'
import { bindingsLoad } from '../toolchain/bindings-build.ts'
import { findProgram, howToInstall, packageManager, packagesFor } from '../toolchain/find.ts'
import { survey } from '../toolchain/survey.ts'

/** Programs that only the tests drive, and their Debian packages. */
const testPrograms = {
  chromium: 'chromium fonts-dejavu-core',
  'qemu-aarch64': 'qemu-user',
  'aarch64-linux-gnu-gcc': 'gcc-aarch64-linux-gnu libc6-dev-arm64-cross',
  'riscv64-linux-gnu-gcc': 'gcc-riscv64-linux-gnu libc6-dev-riscv64-cross',
  gdb: 'gdb',
  git: 'git',
  tmux: 'tmux',
}

function stop(message: string): never {
  console.error(message)
  process.exit(1)
}

function installWithApt(packages: string[]): void {
  console.error(`Installing with apt: ${packages.join(' ')}`)
  const asRoot = process.getuid?.() === 0 ? ['env'] : ['sudo', 'env']
  for (const args of [['update'], ['install', '--yes', '--no-install-recommends', ...packages]]) {
    const [program, ...rest] = [...asRoot, 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args]
    if (spawnSync(program, rest, { stdio: ['inherit', 2, 2] }).status !== 0)
      stop(`apt-get ${args[0]} failed. Install these and try again: ${packages.join(' ')}`)
  }
}

const forTests = process.argv.includes('--tests')
const isBuilt = await bindingsLoad()
const isWanted = (need: string, onlyFor?: string): boolean =>
  need === 'clang' ? forTests : !onlyFor || !isBuilt || forTests
const needs = [
  ...new Set((await survey()).flatMap(({ need, found, onlyFor }) => (!found && isWanted(need, onlyFor) ? [need] : []))),
]
const extras = Object.entries(forTests ? testPrograms : {}).filter(([name]) => !findProgram(name))

if (packageManager() === 'apt') {
  const packages = [...packagesFor(needs, 'apt'), ...extras.flatMap(([, names]) => names.split(' '))]
  if (packages.length > 0) installWithApt(packages)
} else {
  if (extras.length > 0) console.error(`Some tests need these programs: ${extras.map(([name]) => name).join(', ')}`)
  if (needs.length > 0) stop(`Some tools are missing: ${howToInstall(...needs)}`)
}
if (!isBuilt && (await mendBindings().catch(reportFailure)) !== true)
  stop('llvm-bindings could not be built. `node dist/kal.cjs doctor` says what is missing.')
