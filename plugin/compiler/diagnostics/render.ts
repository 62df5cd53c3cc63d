import type { Diagnostic } from './diagnostic.ts'
import type { Span } from './source.ts'

export type Paint = (style: 'red' | 'yellow' | 'cyan' | 'bold', text: string) => string

const frameWidth = 120

/** The span's first line with carets under the span. A long line is cut down to the part around it. */
export function frameOf({ source, start, end }: Span): string {
  const { line, column } = source.locate(start)
  const whole = source.line(line)
  const skipped = column > frameWidth - 20 ? column - frameWidth / 2 : 0
  // Control characters would act on the reader's terminal.
  const text = whole.slice(skipped, skipped + frameWidth).replace(/[^\P{Cc}\t]/gu, '\uFFFD')
  const offset = column - 1 - skipped
  // Tabs stay tabs, so that the carets line up at any tab width.
  const indent = text.slice(0, offset).replace(/\p{M}/gu, '').replace(/[^\t]/gu, ' ')
  const carets = '^'.repeat(Math.max(1, Math.min(end - start, text.length - offset)))
  return `${line} | ${text}\n${' '.repeat(String(line).length)} | ${indent}${carets}`
}

export function render(diagnostic: Diagnostic, paint: Paint = (_, text) => text): string {
  const { severity, code, message, hint, location } = diagnostic
  const colour = severity === 'error' ? 'red' : 'yellow'
  const lines = [`${paint(colour, `${severity}[${code}]`)}: ${paint('bold', message)}`]
  if (location) {
    lines.push(`  ${location.file}:${location.line}:${location.column}`)
    lines.push(location.frame.replace(/\^+$/, (carets) => paint(colour, carets)))
  }
  lines.push(`  ${paint('cyan', 'hint')}: ${hint}`)
  return lines.join('\n')
}
