import { styleText } from 'node:util'
import type { Diagnostic } from '../compiler/diagnostics/diagnostic.ts'
import { render } from '../compiler/diagnostics/render.ts'
import type { Paint } from '../compiler/diagnostics/render.ts'

export class UsageError extends Error {
  readonly hint: string

  constructor(message: string, hint = '`kal --help` shows the usage') {
    super(message)
    this.hint = hint
  }
}

export const paint: Paint = (style, text) => styleText(style, text, { stream: process.stderr, validateStream: true })

export function printDiagnostics(diagnostics: Diagnostic[]): void {
  if (diagnostics.length > 0) console.error(diagnostics.map((diagnostic) => render(diagnostic, paint)).join('\n\n'))
}

/** Prints why a command failed, and gives its exit status. */
export function reportFailure(error: Error & { diagnostics?: Diagnostic[] }): number {
  if (error.diagnostics) {
    printDiagnostics(error.diagnostics)
    return ['invalid_option', 'unknown_target'].includes(error.diagnostics[0].code) ? 2 : 1
  }
  console.error(`${paint('red', 'error')}: ${error.message}`)
  if (error instanceof UsageError)
    console.error(error.hint.includes('\n') ? `\n${error.hint}` : `  ${paint('cyan', 'hint')}: ${error.hint}`)
  return error instanceof UsageError ? 2 : 1
}

/** On a terminal, shows that long work is going on. */
export async function withProgress<Result>(label: string, work: Promise<Result>): Promise<Result> {
  if (!process.stderr.isTTY) return work
  const started = Date.now()
  const clear = '\r\u001B[K'
  let isShown = false
  const timer = setInterval(() => {
    isShown = true
    process.stderr.write(`${clear}${label} (${Math.round((Date.now() - started) / 1000)} s)`)
  }, 1000)
  try {
    return await work
  } finally {
    clearInterval(timer)
    if (isShown) process.stderr.write(clear)
  }
}
