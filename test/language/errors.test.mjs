import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { errors, failures, warnings } from '../../plugin/compiler/diagnostics/catalogue.ts'
import { compile } from '../../dist/index.js'
import { errorsOf, folder, repository } from '../support/project.mjs'

// `‸` marks where the error starts.
const cases = [
  ['malformed_number', '1 + ‸1.2.3', '`1.2.3`'],
  ['malformed_number', '‸.', '`.`'],
  ['unexpected_character', '3 ‸− 1', 'typographic minus'],
  ['unexpected_character', 'import ‸“./a.kal”', 'typographic quote'],
  ['unexpected_character', '1 +‸\u200B 1', 'invisible'],
  ['unterminated_string', 'import ‸"./a.kal', 'closing quote'],
  ['unexpected_token', 'def f(x) (x + 1‸', 'the end of the file'],
  ['unexpected_token', 'if 1 then 2; ‸else 3', 'remove the `;`'],
  ['unexpected_token', 'for ‸(i = 0; i < 3) 1', 'for i in 0..n'],
  ['reserved_word', 'def ‸while(x) x', 'keyword'],
  ['slash_comment', '‸// it’s a comment; really\ndef f(x) x', '`#`'],
  ['slash_comment', 'def f(x) x ‸// twice x', '`#`'],
  ['missing_then', 'def f(x) if x < 1 ‸{ 1 } else { 2 }', '`then`'],
  ['missing_else', 'def f(x) ‸if x then 1;', 'else 0'],
  ['missing_comma', 'pow(2 ‸3)', 'arguments'],
  ['missing_comma', 'for i = 1 ‸i < 3 in 0', 'condition'],
  ['missing_comma', 'var a = 1 ‸b = 2 in a', 'variables'],
  ['missing_semicolon', 'def f(x) { x = 1 ‸x }', '`;`'],
  ['missing_semicolon', 'def f(x) { return ‸x }', 'no `return`'],
  ['missing_semicolon', 'def f(x) { let ‸y = 1; y }', '`var`'],
  ['unexpected_token', 'def f(x) { ‸const y = 1; y }', '`var`'],
  ['unexpected_token', 'def f(x) { x +‸= 1; x }', 'x = x + 1'],
  ['unexpected_token', 'def f(x) x ==‸= 1', '`==`'],
  ['unknown_operator', 'def f(x) x ‸? 1 : 2', 'if condition'],
  ['duplicate_parameter', 'def f(x ‸x) x', '`x`'],
  ['unknown_array_kind', 'def f(x[‸f16]) 0', 'f32'],
  ['invalid_operator', 'def binary ‸[ 5 (a b) a', 'ASCII symbol'],
  ['invalid_precedence', 'def binary @ ‸0 (a b) a', '1 to 100'],
  ['wrong_operand_count', 'def ‸unary @ (a b) a', '1 number'],
  ['unknown_operator', 'def f(x) x ‸^ 2', 'pow'],
  ['invalid_assignment', 'def f(a) ‸a + 1 = 3', '`==`'],
  ['read_only', 'const c = 1; def f(x) ‸c = x', 'a constant'],
  ['assignment_clash', 'def binary = 9 (a b) 0; def f(xs[]) xs[0] ‸= 1', '`==`'],
  ['unknown_variable', 'def f(width) ‸widht', '`width`'],
  ['wrong_argument_count', '‸pow(1)', 'takes 2'],
  ['array_as_number', 'def f(xs[]) ‸xs + 1', 'xs[i]'],
  ['expected_array', 'def f(xs[]) 0; def g(ys[f32]) f(‸ys)', 'f64'],
  ['extern_mismatch', 'extern ‸f(a); def f(a b[u8]) a', 'f(a b[u8])'],
  ['unresolved_extern', 'extern ‸getpid(); def f() getpid()', 'nothing provides'],
  ['name_clash', 'def f() 1; const ‸f = 2', 'both'],
  ['constant_order', 'def f() b; const ‸a = f(); const b = 1', '`b`'],
  ['impure_constant', 'const ‸a = printd(1)', 'side effects'],
  ['import_not_found', 'import ‸"./none.kal"', 'no such file'],
  ['unsupported_import', 'import ‸"./a.js"', '.kal'],
  ['import_cycle', 'import ‸"./main.kal"', 'main.kal -> main.kal'],
  ['ambiguous_name', 'import "./a.kal"; import "./b.kal"; def g() ‸same()', 'a.kal and b.kal'],
  ['linked_file_failed', 'import ‸"./bad.c"', 'undeclared_thing'],
  ['linked_file_failed', 'import ‸"./bad.ll"', 'bad.ll:1:1'],
]
const others = {
  'a.kal': 'def same() 1',
  'b.kal': 'def same() 2',
  'bad.c': 'int x = undeclared_thing;',
  'bad.ll': 'nonsense',
}

test.each(cases)('%s: %s', async (code, marked, words) => {
  const diagnostics = await errorsOf({ ...others, 'main.kal': marked.replace('‸', '') })
  expect(diagnostics).toMatchObject([
    { code, location: { file: 'main.kal', line: 1, column: marked.indexOf('‸') + 1 } },
  ])
  expect(`${diagnostics[0].message} ${diagnostics[0].hint}`).toContain(words)
})

test('what a user reads, with several errors from one file', async () => {
  const root = folder({
    'src/math.kal': 'def average(x y) (x + y) * 0.5;\ndef broken(x) x + ;\n\ndef mid(a b) avrage(a, broken(b));\n',
  })
  await expect(compile(join(root, 'src/math.kal'), { root })).rejects.toHaveProperty(
    'message',
    `error[unexpected_token]: expected an expression, found \`;\`
  src/math.kal:2:19
2 | def broken(x) x + ;
  |                   ^
  hint: write an expression here

error[unknown_function]: there is no function named \`avrage\`
  src/math.kal:4:14
4 | def mid(a b) avrage(a, broken(b));
  |              ^^^^^^
  hint: did you mean \`average\`?`,
  )
})

test('warnings', async () => {
  const { warnings: found } = await compile('w.kal', { source: 'def f(x) x;\ndef f(x) { x + 1; x }\nf(1);\nprintd(1)' })
  expect(found.map(({ code, location }) => [code, location.line])).toEqual([
    ['duplicate_definition', 2],
    ['unused_value', 2],
    ['unused_value', 3],
  ])
})

test('C cannot be imported into WebAssembly', async () => {
  const files = { 'main.kal': 'import "./a.c"; extern a(); def f() a()', 'a.c': '' }
  expect(await errorsOf(files, { output: 'wasm' })).toMatchObject([{ code: 'native_import_in_wasm' }])
})

test('the manual lists every code', () => {
  const listed = [...readFileSync(join(repository, 'docs/errors.md'), 'utf8').matchAll(/^\| `([a-z]\w+)`/gm)].map(
    (match) => match[1],
  )
  expect(listed.toSorted()).toEqual(Object.keys({ ...errors, ...warnings, ...failures }).toSorted())
})
