import type { ParameterKind } from '../compiler/syntax/tree.ts'
import { docComment, generatedMark } from './comments.ts'
import type { Outline } from './outline.ts'

const types: Record<ParameterKind, string> = {
  number: 'number',
  f64: 'Float64Array',
  f32: 'Float32Array',
  i32: 'Int32Array',
  u8: 'Uint8Array | Uint8ClampedArray',
}

// In each file, so that the types work where this package is not installed.
const shared = `type $Numbers = Float64Array | Float32Array | Int32Array | Uint32Array | Int16Array | Uint16Array | Int8Array | Uint8Array | Uint8ClampedArray
/** A number stands for every element, and \`{ length: n }\` for 0, 1, ... n - 1. */
type $Input = number | $Numbers | readonly number[] | ({ readonly length: number; readonly [index: number]: never } & object)
interface $SumOptions {
  /** The most threads to use. The default is one for each core. */
  threads?: number
}
interface $MapOptions<Out> extends $SumOptions {
  /** Takes the results, converted as JavaScript would. It may be the very same view as an input. */
  out?: Out
}
interface $AsyncOptions {
  /** Stops the call, which then rejects with the signal's reason. */
  signal?: { readonly aborted: boolean; throwIfAborted(): void }
}
interface $MapAsyncOptions<Out> extends $MapOptions<Out>, $AsyncOptions {
  /** Called every so often, and once at the end, with how many elements are done. */
  onProgress?: (done: number, total: number) => void
}`

const reserved = new Set(
  `arguments await break case catch class continue debugger default delete do enum eval export extends false finally
  function implements instanceof interface let new null package private protected public return static super switch
  this throw true try typeof void with yield options`.split(/\s+/),
)

function declareFunction({ name, comment, parameters }: Outline['functions'][number]): string {
  const list = (numberType: string, ...rest: string[]): string => {
    const named = parameters.map(
      ({ name: own, kind }) =>
        `${reserved.has(own) ? `$${own}` : own}: ${kind === 'number' ? numberType : types[kind]}`,
    )
    return [...named, ...rest].join(', ')
  }
  const members = [
    [comment, `(${list('number')}): number`],
    ['One call, off the event loop.', `async(${list('number', 'options?: $AsyncOptions')}): Promise<number>`],
  ]
  if (parameters.some(({ kind }) => kind === 'number')) {
    const generic = '<Out extends $Numbers = Float64Array>'
    members.push(
      [
        'Calls it for every element, vectorised and on all cores.',
        `map${generic}(${list('$Input', 'options?: $MapOptions<Out>')}): Out`,
      ],
      ['The total of `map`, with no array in between.', `sum(${list('$Input', 'options?: $SumOptions')}): number`],
      [
        '`map`, off the event loop.',
        `mapAsync${generic}(${list('$Input', 'options?: $MapAsyncOptions<Out>')}): Promise<Out>`,
      ],
    )
  }
  const body = members.map(([doc, member]) => `${docComment(doc, '  ')}  ${member}\n`).join('')
  return `${docComment(comment)}declare const _${name}: {\n${body}}`
}

export function declarationsFor({ functions, constants }: Outline): string {
  const exported = [...functions, ...constants].map(({ name }) => `_${name} as ${name}`)
  return `${[
    generatedMark,
    ...functions.map(declareFunction),
    ...constants.map(({ name, comment }) => `${docComment(comment)}declare const _${name}: number`),
    `export { ${exported.join(', ')} }`,
    shared,
  ].join('\n\n')}\n`
}
