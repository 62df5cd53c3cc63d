// Files as people save them, files at the limits, and files of nonsense. KAL_FUZZ=count tries more of the last.
import { expect, test } from 'vitest'
import { check } from '../../plugin/compiler/analysis/check.ts'
import { load as loadSources } from '../../plugin/compiler/analysis/load.ts'
import { CompileError, Report } from '../../plugin/compiler/diagnostics/diagnostic.ts'
import { Plan } from '../../plugin/compiler/passes/plan.ts'
import { randomModule } from '../support/programs.mjs'
import { build, errorsOf, load } from '../support/project.mjs'
import { seeded } from '../support/random.mjs'

const clean = '# Moyenne de deux nombres, déjà\ndef average(x y)\n  (x + y) * 0.5;\n'
const saved = {
  'a byte-order mark': (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  CR: (text) => text.replaceAll('\n', '\r'),
  tabs: (text) => text.replaceAll(' ', '\t'),
  'non-breaking spaces': (text) => text.replaceAll(' ', '\u00A0'),
  'no final newline': (text) => text.trimEnd(),
  'Latin-1 in a comment': (text) => Buffer.from(text, 'latin1'),
}

test.each(Object.keys(saved))('a file with %s works, and its carets line up', async (name) => {
  expect((await load({ 'main.kal': saved[name](clean) })).average(3, 4)).toBe(3.5)
  const [{ location }] = await errorsOf({ 'main.kal': saved[name](clean.replace('+ y', '+ z')) })
  expect(location).toMatchObject({ line: 3, column: 8 })
  const [line, carets] = location.frame.split('\n')
  expect(carets).toBe(`${line.slice(0, line.indexOf('z')).replace(/[^\t|]/g, ' ')}^`)
})

test.each(['native', 'wasm'])('an empty file is an empty module (%s)', async (output) => {
  expect(Object.keys(await load('', { output }))).toEqual([])
})

test('UTF-16 is named, with a byte-order mark or without', async () => {
  for (const bytes of [
    Buffer.from(`\uFEFF${clean}`, 'utf16le'),
    Buffer.from(clean, 'utf16le'),
    Buffer.from(`\uFEFF${clean}`, 'utf16le').swap16(),
  ]) {
    expect(await errorsOf({ 'main.kal': bytes })).toMatchObject([{ code: 'utf16_source' }])
  }
})

const list = (length, item, separator = ' ') => Array.from({ length }, (_, at) => item(at)).join(separator)
const nests = [
  ['(', ')'],
  ['{', '}'],
  ['-', ''],
  ['abs(', ')'],
  ['x = ', ''],
  ['1 + (', ')'],
  ['if x then 1 else ', ''],
  ['var x = x in ', ''],
  ['x || (', ')'],
]
const nested = ([open, close], depth, name = 'f') => `def ${name}(x) ${open.repeat(depth)}x${close.repeat(depth)};\n`

test.each([
  ...nests.map((nest) => ['nesting_too_deep', nested(nest, 100_000)]),
  ['too_many_parameters', `def f(${list(256, (at) => `p${at}`)}) 0`],
  ['file_too_large', '1;'.repeat(2 ** 20)],
  ['file_too_large', '1;'.repeat(3 * 2 ** 20)],
  ['file_too_large', '1;'.repeat(6 * 2 ** 20)],
])('past a limit: %s (case %#)', async (code, source) => {
  expect((await errorsOf(source))[0].code).toBe(code)
})

test('imports nested past the limit', async () => {
  const chain = Object.fromEntries(Array.from({ length: 120 }, (_, at) => [`${at}.kal`, `import "./${at + 1}.kal"`]))
  expect(await errorsOf({ ...chain, 'main.kal': 'import "./0.kal"' })).toMatchObject([{ code: 'imports_too_deep' }])
})

test('within the limits: deep nesting, 20,000 terms, 255 parameters and a long chain of calls', async () => {
  const module = await load(
    `${nests.map((nest, at) => nested(nest, at === 5 || at === 8 ? 240 : 490, `nest${at}`)).join('')}
    def formula(x) ${list(20_000, (at) => `${at} * x`, ' + ')};
    def wide(${list(255, (at) => `p${at}`)}) p0 + p254;
    ${list(200, (at) => `def link${at}(x) link${at + 1}(x) + 1;`)} def link200(x) x;`,
  )
  expect(nests.map((_, at) => module[`nest${at}`].map([2])[0])).toEqual([2, 2, 2, 2, 2, 242, 1, 2, 1])
  expect(module.formula(2)).toBe(19_999 * 20_000)
  expect(module.wide.sum(...Array.from({ length: 255 }, () => new Int8Array(100).fill(1)))).toBe(200)
  expect(module.link0.sum({ length: 40 })).toBe(780 + 8000)
})

const pieces =
  `def extern if then else for in var unary binary while const import sum len ( ) [ ] { } , ; .. . = == != < <= > + - * / % ! && || : | @ x y
  f0 xs f32 0 1 2.5 1e9 1e pi printd sqrt "a.kal" "a.c" " # \0 é − \u{1F600}`.split(/ |(?<=\n)/)

test('every input gives a program or located errors', async () => {
  const random = seeded(5)
  const { pick, below, chance } = random
  const corpus = Array.from({ length: 300 }, () => randomModule(random, 1).source.split(/(?<=\W)|(?=\W)/)).filter(
    ({ length }) => length < 500,
  )
  const accepted = []
  for (let round = 0; round < Number(process.env.KAL_FUZZ ?? 10_000); round++) {
    const tokens = chance(0.2) ? Array.from({ length: below(20) }, () => `${pick(pieces)} `) : [...pick(corpus)]
    for (let edits = 1 + below(2); edits > 0; edits--)
      tokens.splice(below(tokens.length), below(3), ...(chance(0.7) ? [pick(chance(0.5) ? pieces : tokens)] : []))
    const source = tokens.join('')
    const report = new Report()
    try {
      const files = { identify: (path) => path, read: (path) => (path === '/main.kal' ? source : 'def unary @ (x) x') }
      const program = check(loadSources('/main.kal', '/', files, report), 'module', 'unknown', report)
      const plan = new Plan(program, true)
      for (const routine of program.routines)
        plan.variant(
          routine,
          routine.parameters.map(({ kind }) => kind === 'number'),
        )
      if (!source.includes('"') && chance(0.012)) accepted.push(source)
    } catch (error) {
      if (!(
        error instanceof CompileError &&
        error.diagnostics.every(({ location }) => location.line >= 1 && location.column >= 1)
      )) {
        throw new Error(`on ${JSON.stringify(source)}`, { cause: error })
      }
    }
  }
  // `opt` verifies the IR of a sample.
  expect(accepted.length).toBeGreaterThan(3)
  await Promise.all(accepted.map((source) => build(source, { development: true })))
}, 1_800_000)
