import { spawn } from 'node:child_process'
import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process'
import type { Socket } from 'node:net'
import { availableParallelism } from 'node:os'
import { basename } from 'node:path'
import { failure } from '../compiler/diagnostics/diagnostic.ts'

export interface Outcome {
  stdout: Buffer
  stderr: string
  /** How it failed, if it did: "was killed by SIGKILL". */
  ending?: string
  wasKilled: boolean
}

export interface RunOptions {
  input?: string | Uint8Array
  cwd?: string
  env?: NodeJS.ProcessEnv
  /** Starts the next such process ahead of need. It waits for its input, and exits when we do. */
  keepSpare?: boolean
}

let free = availableParallelism()
const queue: (() => void)[] = []
const spares = new Map<string, Started>()
/** Long enough for the build that is under way to finish first. */
const spareDelay = 80

export const endingOf = (code: number | null, signal: string | null): string =>
  signal ? `was killed by ${signal}` : `failed with status ${code}`

/** Whether a child keeps this process alive. */
export function holdOpen(child: ChildProcess, isHeld: boolean): void {
  for (const handle of [child, child.channel, ...(child.stdio as (Socket | null)[])])
    handle?.[isHeld ? 'ref' : 'unref']?.()
}

interface Started {
  child: ChildProcessWithoutNullStreams
  outcome: Promise<Outcome>
}

function start([path, ...args]: string[], { cwd, env }: RunOptions): Started {
  const child = spawn(path, args, { cwd, env })
  const [stdout, stderr]: Buffer[][] = [[], []]
  const outcome = new Promise<Outcome>((resolve) => {
    const end = (ending?: string, wasKilled = false): void =>
      resolve({ stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString().trimEnd(), ending, wasKilled })
    child.on('error', (error) => end(`could not be started (${error.message})`, true))
    child.on('close', (code, signal) => end(code === 0 ? undefined : endingOf(code, signal), signal !== null))
  })
  child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk))
  child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk))
  // A program that exits early closes its input, and its status says why.
  child.stdin?.on('error', () => {})
  return { child, outcome }
}

/** Runs a program without a shell, at most one for each core at a time. */
export async function attempt(command: string[], options: RunOptions = {}): Promise<Outcome> {
  if (free > 0) free--
  else await new Promise<void>((resolve) => queue.push(resolve))
  try {
    const key = command.join('\0')
    const spare = spares.get(key)
    spares.delete(key)
    const { child, outcome } = spare ?? start(command, options)
    holdOpen(child, true)
    child.stdin?.end(options.input)
    const result = await outcome
    if (options.keepSpare) setTimeout(startSpare, spareDelay, key, command).unref()
    // A spare may have been killed while it waited.
    if (!spare || !result.wasKilled) return result
    const again = start(command, options)
    again.child.stdin?.end(options.input)
    return await again.outcome
  } finally {
    const next = queue.shift()
    if (next) next()
    else free++
  }
}

function startSpare(key: string, command: string[]): void {
  if (spares.has(key)) return
  const spare = start(command, {})
  holdOpen(spare.child, false)
  spares.set(key, spare)
}

/** Gives a program's output, or throws with its message. */
export async function run(command: string[], options?: RunOptions & { name?: string }): Promise<Buffer> {
  const { stdout, stderr, ending } = await attempt(command, options)
  if (ending) throw failure('tool_failed', options?.name ?? basename(command[0]), ending, stderr)
  return stdout
}
