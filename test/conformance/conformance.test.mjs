import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { build, errorsOf, folder, kal, node } from '../support/project.mjs'

const cases = (name) => JSON.parse(readFileSync(new URL(`${name}.json`, import.meta.url), 'utf8'))

describe.each(['tutorial', 'differences', 'additions'])('%s', (file) => {
  test.each(cases(file))('$name', async ({ source, values, stderr }) => {
    const expected = { status: 0, stdout: values.map((value) => `${value}\n`).join(''), stderr }
    expect(await kal(['run', 'case.kal'], { cwd: folder({ 'case.kal': source }) })).toEqual(expected)
    expect(await node([await build(source, { output: 'wasm', script: true })])).toEqual(expected)
  })
})

test.each(cases('errors'))('error: $name', async ({ source, errorLine }) => {
  const [{ location }] = await errorsOf(source, { script: true })
  expect(location.line).toBe(errorLine)
})
