// KAL_TEST_SEEDS=first-last runs other seeds; each is 40 programs.
import { expect, test } from 'vitest'
import { awkward, randomModule } from '../support/programs.mjs'
import { build, open } from '../support/project.mjs'
import { seeded } from '../support/random.mjs'
import { batchSumOf } from '../support/reference.mjs'

const [first, last] = (process.env.KAL_TEST_SEEDS ?? '1-4').split('-').map(Number)
// Seed 25 has a program on which the vectoriser of straight code sends `llc` into an endless loop.
const seeds = [...new Set([...Array.from({ length: last - first + 1 }, (_, at) => first + at), 25])]
const lengths = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 255, 257, 511, 512, 513, 1023, 1025, 4097]
const distinct = 67

/** What a call gives or throws, and what it leaves in the arrays. */
function observe(arrays, call) {
  const copies = arrays.map((array) => array.slice())
  try {
    return [[call(...copies)].flatMap((result) => (typeof result === 'number' ? result : [...result])), ...copies]
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    return [[`index ${error.index ?? /index (\S+)/.exec(error.message)[1]}`], ...copies]
  }
}

const same = (a, b) =>
  a.every((part, at) => part.length === b[at].length && part.every((value, index) => Object.is(value, b[at][index])))

test.each(seeds)('the evaluator, plain calls and batches agree bit for bit, for seed %i', async (seed) => {
  const random = seeded(seed)
  const { programs, source } = randomModule(random, 40)
  const [optimised, unoptimised, wasm] = await Promise.all(
    [{}, { optimize: 0 }, { output: 'wasm' }].map((options) => build(source, options)),
  )
  const builds = {
    avx2: await open(optimised),
    baseline: await open(optimised, { KAL_CPU: 'baseline' }),
    unoptimised: await open(unoptimised),
    wasm: await open(wasm),
  }
  const value = () =>
    random.chance(0.15) ? random.pick(awkward) : random.chance(0.5) ? random.below(40) : random.next() * 12 - 4
  let compared = 0
  for (const { name, run, arrays: names, stores, text } of programs) {
    const arrays = [Float64Array, Float32Array, Int32Array, Uint8Array]
      .slice(0, names.length)
      .map((Kind) => Kind.from({ length: 80 }, value))
    const pairs = Array.from({ length: distinct }, () => [value(), value()])
    const plain = pairs.map((pair) => observe(arrays, (...copies) => run(...pair, ...copies)))
    const check = (what, expected, call) => {
      for (const [where, module] of Object.entries(builds)) {
        const actual = observe(arrays, (...copies) => call(module[name], copies))
        if (!same(actual, expected)) expect(actual, `${what} on ${where}: ${text}`).toEqual(expected)
        compared++
      }
    }
    pairs.forEach((pair, at) => check(`${name}(${pair})`, plain[at], (f, copies) => f(...pair, ...copies)))

    const passing = [...pairs.keys()].filter((at) => typeof plain[at][0][0] === 'number')
    for (const length of [...Array.from({ length: 4 }, () => random.pick(lengths)), distinct]) {
      if (stores && length > distinct) continue
      // The last batch includes the elements that fail, and the others start at odd addresses.
      const chosen =
        length === distinct
          ? [...pairs.keys()]
          : Array.from({ length: passing.length && length }, () => random.pick(passing))
      const [xs, ys] = [0, 1].map((side) => Float64Array.from([0, ...chosen.map((at) => pairs[at][side])]).subarray(1))
      const expected =
        stores || length === distinct
          ? observe(arrays, (...copies) => chosen.map((at) => run(...pairs[at], ...copies)))
          : [chosen.map((at) => plain[at][0][0]), ...arrays]
      const total = typeof expected[0][0] === 'string' ? expected : expected.with(0, [batchSumOf(expected[0])])
      for (const threads of [1, 2]) {
        check(`map of ${length} on ${threads}`, expected, (f, copies) => f.map(xs, ys, ...copies, { threads }))
        check(`sum of ${length} on ${threads}`, total, (f, copies) => f.sum(xs, ys, ...copies, { threads }))
      }
    }
  }
  expect(compared).toBeGreaterThan(programs.length * distinct * 4)
})
