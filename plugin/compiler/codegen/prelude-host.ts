// What the generated code needs from its surroundings: failing, printing and the C library.
import type { External } from '../analysis/ssa.ts'
import type { ParameterKind } from '../syntax/tree.ts'
import type { Machine, Settings } from './job.ts'
import { elementTypes, helper, lanesOf, vectorOf } from './prelude.ts'
import { registerLanes } from './shapes.ts'

export const isHosted = ({ flavour }: Settings): boolean => flavour === 'addon' || flavour === 'wasm'

export function pointerBits({ dataLayout }: Machine): number {
  return Number(/(?:^|-)p0?:(\d+)/.exec(dataLayout)?.[1] ?? 64)
}

/** An array is passed as a pointer and a length. */
export function parameterTypes(kind: ParameterKind, size: string): string[] {
  return kind === 'number' ? ['double'] : [`${elementTypes[kind].type}*`, size]
}

export function externalSymbol({ origin, name }: External, { flavour }: Settings): string {
  if (origin === 'print') return `kal.${name}`
  // C's `lgamma` writes to a global, which threads would race on.
  return origin === 'math' && name === 'lgamma' && flavour === 'addon' ? 'kal_lgamma' : name
}

export function declareExternal(external: External, settings: Settings, size: string): string {
  // Without `nobuiltin`, LLVM rewrites calls such as pow(x, 0.5), and bits come to depend on inlining.
  const attributes = external.origin === 'math' ? 'nobuiltin readnone nounwind willreturn' : 'nobuiltin'
  const direct = settings.flavour === 'addon' ? ' nonlazybind' : ''
  const parameters = external.parameters.flatMap((kind) => parameterTypes(kind, size))
  return `declare double @${externalSymbol(external, settings)}(${parameters.join(', ')}) ${attributes}${direct}`
}

function text(name: string, content: string): { definition: string; pointer: string } {
  const type = `[${content.length + 1} x i8]`
  return {
    definition: `@kal.text.${name} = private unnamed_addr constant ${type} c"${content.replace('\n', '\\0A')}\\00"`,
    pointer: `i8* getelementptr (${type}, ${type}* @kal.text.${name}, i32 0, i32 0)`,
  }
}

const printing = (putByte: string[], putNumber: string[]): string[] => [
  'declare i64 @llvm.fptosi.sat.i64.f64(double)',
  helper(
    'double',
    'putchard',
    'double %x',
    '%whole = call i64 @llvm.fptosi.sat.i64.f64(double %x)',
    '%low = trunc i64 %whole to i8',
    '%byte = zext i8 %low to i32',
    ...putByte,
    'ret double 0.0',
  ),
  helper('double', 'printd', 'double %x', ...putNumber, 'ret double 0.0'),
]

/** The shim and the WebAssembly runtime both supply the `kal_` functions. */
export function hosted(size: string): string[] {
  return [
    'declare void @kal_fail(i8*, i32, double, double) noreturn cold nounwind',
    'declare void @kal_put_byte(i32) nounwind',
    'declare void @kal_put_number(double) nounwind',
    'declare i8* @llvm.stacksave()',
    'declare i8* @llvm.frameaddress.p0i8(i32)',
    ...printing(['call void @kal_put_byte(i32 %byte)'], ['call void @kal_put_number(double %x)']),
    // Another thread raises the stack's limit to interrupt a call.
    helper(
      size,
      'limit',
      'i8* %context',
      `%at = bitcast i8* %context to ${size}*`,
      `%limit = load volatile ${size}, ${size}* %at`,
      `ret ${size} %limit`,
    ),
  ]
}

/** An object has only the C library. */
export function freestanding({ triple }: Machine): string[] {
  const [byte, number, fault] = [
    text('byte', '%c'),
    text('number', '%f\n'),
    text('index', '%s: index %.17g is out of range for an array of length %.0f\n'),
  ]
  const isWindows = triple.includes('windows')
  const print = (args: string): string[] =>
    isWindows
      ? ['%stream = call i8* @__acrt_iob_func(i32 2)', `call i32 (i8*, i8*, ...) @fprintf(i8* %stream, ${args})`]
      : [`call i32 (i32, i8*, ...) @dprintf(i32 2, ${args})`]
  return [
    ...[byte, number, fault].map(({ definition }) => definition),
    ...(isWindows
      ? ['declare i8* @__acrt_iob_func(i32)', 'declare i32 @fprintf(i8*, i8*, ...)']
      : ['declare i32 @dprintf(i32, i8*, ...)']),
    'declare void @abort() noreturn nounwind',
    'declare void @kal_print_value(double)',
    ...printing(print(`${byte.pointer}, i32 %byte`), print(`${number.pointer}, double %x`)),
    'define internal void @kal.fail(i8* %place, double %index, double %length) noreturn cold noinline {',
    ...print(`${fault.pointer}, i8* %place, double %index, double %length`),
    'call void @abort()\nunreachable\n}',
  ]
}

export function atStartUp(symbol: string): string {
  const entry = '{ i32, void ()*, i8* }'
  return `@llvm.global_ctors = appending global [1 x ${entry}] [${entry} { i32 101, void ()* @${symbol}, i8* null }]`
}

const withoutVectorForm = new Set(['fmod', 'tgamma', 'lgamma'])

export function hasVectorForm({ origin, name }: External, { flavour, fastMath }: Settings, machine: Machine): boolean {
  const hasLibrary = flavour === 'addon' && machine.triple.startsWith('x86_64')
  return fastMath && hasLibrary && origin === 'math' && !withoutVectorForm.has(name)
}

/** glibc's libmvec, looked up when the addon loads: an older glibc has fewer of its functions. */
export function vectorMath(externals: External[], machine: Machine, widths: number[]): string[] {
  if (externals.length === 0) return []
  const lanes = registerLanes(machine)
  const register = vectorOf(lanes, 'double')
  const lookups: string[] = []
  const definitions = externals.flatMap(({ name, parameters }) => {
    const symbol = text(name, `_ZGV${lanes === 4 ? 'd' : 'b'}N${lanes}${'v'.repeat(parameters.length)}_${name}`)
    const type = `${register} (${parameters.map(() => register).join(', ')})`
    lookups.push(
      `%${name} = call i8* @kal_vector_function(${symbol.pointer})`,
      `store i8* %${name}, i8** @kal.vector.${name}`,
    )
    const wide = (width: number): string => {
      const lines = [`%f = bitcast i8* %function to ${type}*`]
      for (let first = 0; first < width; first += lanes) {
        lines.push(
          ...parameters.map((_, at) => `%x${at}.${first} = ${lanesOf('double', width, [`%x${at}`], first, lanes)}`),
        )
        const args = parameters.map((_, at) => `${register} %x${at}.${first}`).join(', ')
        lines.push(`%r${lanes}.${first} = call ${register} %f(${args}) nounwind readnone willreturn`)
      }
      for (let half = lanes; half < width; half *= 2) {
        for (let first = 0; first < width; first += 2 * half) {
          const halves = [`%r${half}.${first}`, `%r${half}.${first + half}`]
          lines.push(`%r${2 * half}.${first} = ${lanesOf('double', half, halves, 0, 2 * half)}`)
        }
      }
      const double = vectorOf(width, 'double')
      const inputs = ['i8* %function', ...parameters.map((_, at) => `${double} %x${at}`)].join(', ')
      return helper(double, `vector.${name}.${width}`, inputs, ...lines, `ret ${double} %r${width}.0`)
    }
    return [symbol.definition, `@kal.vector.${name} = internal global i8* null`, ...widths.map(wide)]
  })
  return [
    'declare i8* @kal_vector_function(i8*)',
    ...definitions,
    helper('void', 'findVectorMath', '', ...lookups, 'ret void'),
    atStartUp('kal.findVectorMath'),
  ]
}
