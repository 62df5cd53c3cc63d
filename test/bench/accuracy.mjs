// How far `fastMath`'s vector functions are from the C library's scalar ones.
import { column } from '../support/examples.mjs'
import { load, table } from './harness.mjs'

const domains = [
  ['sin cos tan', -100, 100],
  ['exp exp2 expm1 sinh cosh', -300, 300],
  ['log log2 log10 log1p cbrt asinh atan', 1e-3, 1e3],
  ['asin acos atanh', -1, 1],
  ['tanh erf erfc', -6, 6],
  ['acosh', 1, 1e3],
  ['pow hypot atan2', 0.1, 30, 'x, y'],
]

export async function main() {
  const functions = domains.flatMap(([names, ...rest]) => names.split(' ').map((name) => [name, ...rest]))
  const source = functions.map(([name, , , args = 'x']) => `def of_${name}(x, y) ${name}(${args});`).join('\n')
  const [exact, fast] = await Promise.all([false, true].map((fastMath) => load('accuracy.kal', { source, fastMath })))
  const byError = new Map()
  for (const [name, low, high] of functions) {
    const [xs, ys] = [0, 1].map(() => column(1_000_000, low, high))
    const [a, b] = [exact, fast].map((module) => new BigInt64Array(module[`of_${name}`].map(xs, ys).buffer))
    const ulps = a.reduce((most, bits, at) => Math.max(most, Math.abs(Number(bits - b[at]))), 0)
    byError.set(ulps, [...(byError.get(ulps) ?? []), name])
  }
  const rows = [...byError].toSorted((a, b) => a[0] - b[0]).map(([ulps, names]) => [ulps, names.join(', ')])
  table('`fastMath` against the default, over a million arguments each', ['Most ULPs apart', 'Functions'], rows)
}
