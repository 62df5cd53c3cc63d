import { readFileSync } from 'node:fs'
import { packageFile } from '../package.ts'
import { generatedMark } from './comments.ts'
import type { Outline } from './outline.ts'

/** Where a module finds its parts. By default the runtime is inside it, and the addon beside it. */
export interface Placement {
  /** Gives the specifier to import a file of the runtime by, from that file's path. */
  runtime?: (path: string) => string
  /** A JavaScript expression for the addon's path or URL. */
  addon?: string
  /** Code to put first, such as an import that `addon` refers to. */
  preamble?: string
}

/** Printing, and those of C's functions that `Math` lacks. Each is a file of the runtime, bundled only where it is used. */
const wasmExtras = {
  print: ['print'],
  math: ['fmod', 'exp2', 'pow'],
  erf: ['erf'],
  erfc: ['erfc'],
  tgamma: ['tgamma'],
  lgamma: ['lgamma'],
}

const text = JSON.stringify

/** `binary` is the addon's file name, or the WebAssembly. A `script` prints its top-level values. */
export function javascriptFor(
  outline: Outline,
  binary: string | Uint8Array,
  placement: Placement,
  script: boolean,
): string {
  const { spec, functions, constants } = outline
  const isNative = typeof binary === 'string'
  const include = (name: string, as: string): string =>
    placement.runtime
      ? `import * as ${as} from ${text(placement.runtime(packageFile(`dist/runtime/${name}.js`)))}`
      : `const ${as} = (() => {\n${readFileSync(packageFile(`dist/runtime/${name}.inline.js`), 'utf8')}\nreturn kal\n})()`
  const extras = isNative
    ? []
    : Object.entries(wasmExtras).flatMap(([name, supplied]) =>
        supplied.some((each) => outline.needs.includes(each)) ? name : [],
      )
  const args = isNative
    ? [
        placement.addon ?? `new URL(${text(`./${binary}`)}, import.meta.url)`,
        text(`${process.platform}-${process.arch} and its C library`),
        text(spec),
      ]
    : [text(Buffer.from(binary).toString('base64')), text(spec), ...extras]
  const firstStatement = spec.constants[0] + spec.constants[1]
  const evaluations = spec.entries.slice(functions.length).map((_, offset) => {
    const index = functions.length + offset
    const value = `kal.evaluate(${index})`
    if (index < firstStatement) return `const v${index} = ${value}`
    return script ? `console.log(${value})` : value
  })
  const exported = [
    ...functions.map(({ name }, index) => `f${index} as ${name}`),
    ...constants.map(({ name, entry }) => `v${entry} as ${name}`),
  ]
  return [
    generatedMark,
    ...(placement.preamble ? [placement.preamble] : []),
    include(isNative ? 'native' : 'wasm', 'runtime'),
    ...extras.map((name) => include(name, name)),
    `const kal = runtime.load(${args.join(', ')})`,
    `const { ${isNative ? 'slots, ' : ''}calls, fits } = kal`,
    ...functions.map((each, index) => wrapper(each, index, isNative)),
    ...evaluations,
    script ? '' : `export { ${exported.join(', ')} }\n`,
  ].join('\n')
}

/** Each function has a wrapper of its own, so that the engine optimises each for one callee. */
function wrapper({ parameters }: Outline['functions'][number], index: number, isNative: boolean): string {
  const all = parameters.map(({ name, kind }, at) => ({ name: `$${name}`, kind, at }))
  const list = (some: typeof all): string => some.map(({ name }) => name).join(', ')
  const wrong = all.map(({ name, kind }) =>
    kind === 'number' ? `typeof ${name} !== 'number'` : `!fits(${name}, '${kind}')`,
  )
  const call = isNative
    ? [
        ...all.filter(({ kind }) => kind === 'number').map(({ name, at }) => `slots[${at}] = ${name}`),
        `const failure = call${index}(${list(all.filter(({ kind }) => kind !== 'number'))})`,
        `return failure === undefined ? slots[0] : kal.fail(${index}, failure)`,
      ]
    : [`return call${index}(${list(all)})`]
  const lines = [...(all.length ? [`if (${wrong.join(' || ')}) kal.refuse(${index}, ${list(all)})`] : []), ...call]
  return `const call${index} = calls[${index}]\nconst f${index} = kal.define(${index}, (${list(all)}) => {\n  ${lines.join('\n  ')}\n})`
}
