import { column } from '../support/examples.mjs'
import { drawChart } from './chart.mjs'
import { geometricMean, here, load, mustAgree, race, ratio, table, target, time } from './harness.mjs'
import * as javascript from './kernels/kernels.mjs'
import { assemblyScript, cPeers, ispcPeers, numba } from './peers.mjs'

const grid = (at) => Float64Array.from({ length: 576_000 }, (_, i) => at(i % 960, Math.floor(i / 960)))
const counting = (length) => Float64Array.from({ length }, (_, i) => i + 1)

const kernels = {
  mandel: ['Mandelbrot', () => [grid((x) => -2.3 + x * 0.0035), grid((_, y) => -1.05 + y * 0.0035)]],
  collatz: ['Collatz', () => [counting(100_000), new Float64Array(100_000)]],
  newton: ['Newton cube root', () => [column(300_000, 1, 1e6), column(300_000, 1, 100)]],
  logistic: ['Logistic map', () => [column(100_000, 2.5, 3.4), column(100_000, 0.1, 0.9)]],
  option: ['Black-Scholes', () => [column(576_000, 50, 150), column(576_000, 50, 150)]],
  average: ['average, 10 million', () => [column(1e7, 0, 1), column(1e7, 0, 1)]],
}

export async function main({ chart }) {
  const file = here('kernels/kernels.kal')
  const [kal, fast, wasm] = await Promise.all(
    [{}, { fastMath: true }, { output: 'wasm' }].map((options) => load(file, options)),
  )
  const [compilers, ispc, inAssemblyScript, inNumba] = [
    Object.values(cPeers()),
    ispcPeers(),
    await assemblyScript(),
    numba(),
  ]
  const results = {}
  for (const [name, [label, inputs]] of Object.entries(kernels)) {
    const [xs, ys] = inputs()
    const out = new Float64Array(xs.length)
    const peer = (module) => () => (module[name](xs, ys, out), out)
    const own = (module, threads) => () => module[name].map(xs, ys, { out, threads })
    const contenders = {
      kal: own(kal, 1),
      cores: own(kal),
      fast: own(fast, 1),
      fastCores: own(fast),
      wasm: own(wasm, 1),
      JavaScript: peer(javascript),
      AssemblyScript: inAssemblyScript(name, xs, ys),
      ...Object.fromEntries([
        ...compilers.map((module, at) => [`C ${at}`, peer(module)]),
        ...ispc.map((module, at) => [`ISPC ${at}`, peer(module)]),
      ]),
    }
    const expected = contenders.JavaScript().slice()
    // Fused multiply-add changes the count of a few points at the set's edge.
    const summary = (values) => (name === 'mandel' ? [values.reduce((a, b) => a + b)] : values)
    const agree = (who, values) =>
      mustAgree(`${label}, ${who}`, summary(values), summary(expected), name === 'mandel' ? 1e-4 : 1e-9)
    for (const [who, work] of Object.entries(contenders)) agree(who, (out.fill(0), work()))
    const times = await race(contenders)
    const least = (prefix) =>
      Object.keys(times)
        .filter((key) => key.startsWith(`${prefix} `))
        .map((key) => times[key])
        .toSorted((a, b) => a - b)[0]
    const python = inNumba?.(name, xs, ys)
    if (python) agree('Numba', python.out)
    results[name] = { label, ...times, C: least('C'), ISPC: least('ISPC'), Numba: python?.milliseconds }
  }

  const all = Object.values(results)
  const peers = ['JavaScript', 'AssemblyScript', 'C', 'Numba', 'ISPC'].filter((name) => all[0][name])
  const mean = (name, rows = all) => geometricMean(rows.map((row) => row[name] / row.kal))
  table(
    'Batches on one thread',
    ['Kernel', '.kal', ...peers],
    [
      ...all.map((row) => [
        row.label,
        time(row.kal),
        ...peers.map((name) => `${time(row[name])}, ${ratio(row[name] / row.kal)}`),
      ]),
      ['Geometric mean', '', ...peers.map((name) => ratio(mean(name)))],
    ],
  )
  const variants = ['kal', 'cores', 'fast', 'fastCores', 'wasm']
  table(
    'The same batches in other modes',
    ['Kernel', 'one thread', 'all cores', '`fastMath`, one thread', '`fastMath`, all cores', 'WebAssembly, one thread'],
    all.map((row) => [row.label, ...variants.map((name) => time(row[name]))]),
  )
  const { mandel, option, average, collatz, newton, logistic } = results
  target('Mandelbrot against JavaScript', mandel.JavaScript / mandel.kal, 5)
  target('Mandelbrot against C', mandel.C / mandel.kal, 4)
  if (mandel.ISPC) target('Mandelbrot against ISPC', mandel.ISPC / mandel.kal, 1.3)
  target('Mandelbrot, all cores against one thread', mandel.kal / mandel.cores, 1.8)
  target('Three more loop kernels against JavaScript', mean('JavaScript', [collatz, newton, logistic]), 3)
  target('All batch kernels against C', mean('C'), 2)
  target('Black-Scholes against C', option.C / option.kal, 1)
  target('Black-Scholes, `fastMath` on all cores, against JavaScript', option.JavaScript / option.fastCores, 10)
  target('`average.map` on 10 million, one thread, against C', average.C / average.kal, 1)
  target('WebAssembly Mandelbrot against JavaScript', mandel.JavaScript / mandel.wasm, 2)
  target('WebAssembly Mandelbrot against AssemblyScript', mandel.AssemblyScript / mandel.wasm, 2)
  if (chart) drawChart(all, peers)
}
