import { fork } from 'node:child_process'
import type { ChildProcess } from 'node:child_process'
import type { Job, Reply, Unit } from '../compiler/codegen/job.ts'
import { failure } from '../compiler/diagnostics/diagnostic.ts'
import { packageFile } from '../package.ts'
import { howToInstall } from './find.ts'
import { endingOf, holdOpen } from './run.ts'

/** llvm-bindings never frees its memory, so a process that has grown this much is replaced. */
const mostBytes = 256 * 2 ** 20
const name = "the compiler's process"

interface Running {
  child: ChildProcess
  /** The job in hand hears of each reply, and of why the process has gone. */
  listener?: (news: Reply | Error) => void
}

let running: Running | undefined
let turn: Promise<unknown> = Promise.resolve()

const bindingsAdvice = (): string =>
  `run \`npx kal doctor --fix\`, which builds it (first ${howToInstall('llvm', 'zlib', 'cmake', 'c++', 'make')} if they are missing)`

/** Starts the process if it is not running, so that it can load while other work goes on. */
export function startCompiler(): Running {
  if (running) return running
  // The build's own flags, loaders and certificates are not meant for it, and would slow its start.
  const env = { ...process.env, NODE_OPTIONS: '', NODE_EXTRA_CA_CERTS: undefined }
  const child = fork(packageFile('dist/child.cjs'), {
    execArgv: ['--stack-size=4000'],
    env,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  })
  let output = ''
  child.stderr?.on('data', (chunk) => (output += chunk))
  const started: Running = { child }
  const end = (ending: string): void => {
    if (running === started) running = undefined
    const unloadable = /^Error.*?: (Could not locate the bindings file|.*llvm-bindings.*)/m.exec(output)?.[1]
    const reason = unloadable?.startsWith('Could not') ? 'its install script has not run' : unloadable
    started.listener?.(
      reason
        ? failure('missing_bindings', reason, bindingsAdvice())
        : failure('tool_failed', name, ending, output.trimEnd()),
    )
  }
  child.on('message', (reply: Reply) => started.listener?.(reply))
  child.on('error', (error) => end(`could not be started (${error.message})`))
  child.on('close', (code, signal) => end(endingOf(code, signal)))
  holdOpen(child, false)
  return (running = started)
}

function submit(job: Job, take: (unit: Unit) => void): Promise<void> {
  const compiler = startCompiler()
  const { child } = compiler
  holdOpen(child, true)
  return new Promise((resolve, reject) => {
    compiler.listener = (news) => {
      if ('unit' in news) return take(news.unit)
      compiler.listener = undefined
      holdOpen(child, false)
      if (news instanceof Error) return reject(news)
      if ('error' in news || news.residentBytes > mostBytes) {
        running = undefined
        child.disconnect()
      }
      if ('error' in news) reject(failure('tool_failed', name, 'failed', news.error))
      else resolve()
    }
    // If this fails the child has gone, and its output will say why.
    child.send(job, () => {})
  })
}

/** Has the child write a program's IR, and hands over each unit as it is ready. Jobs take turns. */
export function generate(job: Job, take: (unit: Unit) => void): Promise<void> {
  const mine = turn.then(() => submit(job, take))
  turn = mine.catch(() => {})
  return mine
}
