import { CompileError } from '../compiler/diagnostics/diagnostic.ts'
import type { Diagnostic } from '../compiler/diagnostics/diagnostic.ts'
import { analyse } from '../toolchain/analyse.ts'
import { Disk } from '../toolchain/disk.ts'
import { inputFor, parse } from './arguments.ts'
import { printDiagnostics } from './terminal.ts'

export async function main(args: string[]): Promise<number> {
  const { values, positionals } = parse('check', args, { json: { type: 'boolean' } }, [1, Infinity])
  const diagnostics: Diagnostic[] = []
  for (const { file, source } of positionals.map(inputFor)) {
    const disk = new Disk(file, { source })
    try {
      diagnostics.push(...(await disk.explaining(() => analyse(disk, 'either'))).warnings)
    } catch (error) {
      if (!(error instanceof CompileError)) throw error
      diagnostics.push(...error.diagnostics)
    }
  }
  if (values.json) console.log(JSON.stringify(diagnostics, undefined, 2))
  else printDiagnostics(diagnostics)
  return diagnostics.some(({ severity }) => severity === 'error') ? 1 : 0
}
